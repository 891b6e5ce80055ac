"""The page in headless Chromium, used as a reader would use it."""

import re
import tempfile
from pathlib import Path

import pytest
from browser import CTRL, SHIFT, Browser, find_chromium
from made_traces import make_page, make_trace

HOSTILE = "</script><img src=x onerror=alert(1)>"
NAMES = "#kernels .toggle"
SEARCH = "#kernels input"


@pytest.fixture(scope="module")
def folder(cudelta):
    """Under the build folder, since a Chromium from a snap cannot see /tmp."""
    with tempfile.TemporaryDirectory(dir=cudelta.build) as name:
        yield Path(name)


@pytest.fixture(scope="module")
def browser(folder):
    program = find_chromium()
    if not program:
        pytest.skip("there is no Chromium here; ./bootstrap test installs it")
    started = Browser(program, folder / "profile")
    yield started
    started.close()


@pytest.fixture
def show(cudelta, browser, folder):
    """Opens the page of a command. Whatever a test then does must cause no error and no request."""
    page = folder / "page.html"

    def check():
        browser.settle()
        assert browser.problems == []
        assert [url for url in browser.requests if url != "data:,"] == [page.as_uri()]

    def open_page(*arguments, width=1100):
        browser.open(make_page(cudelta, page, *arguments), width)
        check()
        assert not re.search(r"\b(NaN|null|undefined|Infinity)\b", browser.texts("body")[0])
        return browser

    yield open_page
    check()


@pytest.fixture(scope="module")
def sample(root):
    traces = root / "samples" / "traces"
    return lambda name: [traces / f"{name}-{side}.cudelta" for side in ("good", "bad")]


@pytest.fixture(params=["diff", "report"])
def either(request, sample):
    good, bad = sample("stall")
    return ["diff", good, bad] if request.param == "diff" else ["report", bad]


def as_in_a_terminal(text):
    for sign, plain in {"→": "->", "µ": "u", "−": "-", "×": "x"}.items():
        text = text.replace(sign, plain)
    return " ".join(text.split())


def sections(page):
    return page.each("section", "e.id")


def picture(page):
    return page.each(".timeline", "e.toDataURL()")[0]


def in_view(page):
    return page.texts("#step output")[0]


def nanoseconds(text):
    number, _, unit = as_in_a_terminal(text).partition(" ")
    return float(number) * {"": 1, "ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}[unit]


@pytest.mark.parametrize("name", ["where", "stall", "pageable", "preprocess"])
def test_a_diff_says_what_the_text_says(cudelta, show, sample, name):
    text = as_in_a_terminal(cudelta.text("diff", *sample(name), env={"COLUMNS": "160"}))
    page = show("diff", *sample(name))
    assert text.startswith(as_in_a_terminal(": ".join(page.texts("h1 span"))))
    rows = page.each("#causes tbody tr:not(.total)", "[...e.cells].map(c => c.innerText)")
    assert len(rows) > 1
    for label, _, change, share, *times in rows:
        assert as_in_a_terminal(" ".join([change, share, label.split("\n")[0], *times])) in text
    sentences = page.texts(".remark, .note, .findings h3 span, .findings p, .advice li, .notes li")
    assert len(sentences) > 3
    assert [each for each in sentences if as_in_a_terminal(each) not in text] == []


def test_a_report_says_what_the_text_says(cudelta, show, sample):
    run = sample("stall")[1]
    text = as_in_a_terminal(cudelta.text("report", run, env={"COLUMNS": "160"}))
    page = show("report", run)
    assert text.startswith(as_in_a_terminal(page.texts("h1")[0]))
    rows = page.each("#shares tbody tr", "[...e.cells].map(c => c.innerText)")
    assert len(rows) > 3
    for label, _, time, share, calls in rows:
        assert as_in_a_terminal(" ".join([time, share, label.split("\n")[0], calls])) in text
    assert "sync-stall" in page.texts(".rule")


def test_sorting(show, either):
    page = show(*either)
    page.click("#kernels th:first-child .sort")
    names = page.texts(NAMES)
    assert len(names) > 5
    assert names == sorted(names)
    column = {"diff": 5, "report": 4}[either[0]]
    for order in ("descending", "ascending"):
        page.click(f"#kernels th:nth-child({column}) .sort")
        assert page.each("[aria-sort]", "e.ariaSort") == [order]
        cells = page.texts(f"#kernels td:nth-child({column})")
        times = [nanoseconds(cell) for cell in cells if cell]
        assert len(set(times)) > 3
        assert times == sorted(times, reverse=order == "descending")
        assert all(cells[: len(times)])


def test_searching(show, either):
    page = show(*either)
    first = page.texts(NAMES)
    page.type(SEARCH, "SOFTMAX_warp*float")  # only the full name has this
    assert page.texts(NAMES) == ["softmax<float>"]
    assert page.texts("#kernels [role=status]")[0].startswith("1 of ")
    page.type(SEARCH, "float*no such kernel(")
    assert page.texts(NAMES) == []
    page.type(SEARCH, " ")
    assert page.texts(NAMES)[: len(first)] == first


def test_the_kernel_option_fills_in_the_search(show, either):
    page = show(*either, "--kernel", "softmax")
    assert page.texts(NAMES) == ["softmax<float>"]
    assert "findings" in sections(page)


def test_a_cause_opens_to_both_names_distributions_and_shapes(show, sample):
    page = show("diff", *sample("where"))
    assert page.texts(".kernel-detail") == []
    page.click("#causes .link")
    a, b = page.texts(".full-name")
    assert a != b
    assert "where_kernel_impl" in a
    assert "where_kernel_impl" in b
    centres = page.each(".distribution .centre", "e.offsetLeft")
    assert 0 < centres[0] < centres[1]
    assert page.texts(".kernel-detail thead th:first-child") == ["grid", "grid"]
    page.press("Enter")
    assert page.texts(".kernel-detail") == []


def test_a_kernel_opens_to_its_operands_and_both_sides_on_a_roofline(show, sample):
    page = show("diff", *sample("where-deep"))
    page.click("#causes .link")
    assert "no longer contiguous" in page.texts(".kernel-detail")[0]
    a, b = page.each(".roofline-point", "[e.offsetLeft, -e.offsetTop]")
    assert (a[0] < b[0], a[1] < b[1]) == (True, True)


def test_zooming_and_panning_with_the_mouse(show, either):
    page = show(*either)
    whole = picture(page)
    page.click("[aria-label='Zoom in']")
    half = nanoseconds(in_view(page).replace("in view", ""))
    assert picture(page) != whole
    place = page.place_of(".timeline")
    page.mouse("mouseWheel", deltaX=0, deltaY=-100, modifiers=CTRL, **place)
    assert nanoseconds(in_view(page).replace("in view", "")) < 0.7 * half
    length, before = in_view(page), picture(page)
    page.mouse("mousePressed", button="left", clickCount=1, **place)
    for kind in ("mouseMoved", "mouseReleased"):
        page.mouse(kind, button="left", x=place["x"] + 200, y=place["y"])
    page.mouse("mouseMoved", x=0, y=0)
    assert (in_view(page), picture(page) != before) == (length, True)
    page.click("[aria-label='Show all']")
    assert (in_view(page), picture(page) == whole) == ("", True)


def test_the_keyboard_alone_reaches_a_kernel_through_the_timeline(show, either):
    page = show(*either)
    for _ in range(20):
        page.press("Tab")
        if page.texts(".timeline:focus"):
            break
    page.press("+")
    before = picture(page)
    page.press("ArrowRight", SHIFT)
    assert in_view(page)
    assert picture(page) != before
    page.press("0")
    assert in_view(page) == ""
    for _ in range(10):
        page.press("ArrowRight")
        if page.texts("#step .readout b") == ["gemm<float>"]:
            break
    page.press("Enter")
    assert page.texts(".open .toggle:focus") == ["gemm<float>"]
    page.each(".timeline", "e.focus()")
    page.press("ArrowUp")
    assert page.texts("#step .readout b")[0].startswith("idle ")


@pytest.mark.parametrize("command", ["diff", "report"])
def test_a_hostile_name_stays_text(cudelta, show, folder, command):
    names = [HOSTILE, "<!--<script>", "plain\u202eelif"]
    path = folder / "<img src=x onerror=alert(2)>"
    runs = [make_trace(cudelta, Path(f"{path}{ns}"), names, ns=ns) for ns in (20_000, 30_000)]
    page = show(command, *(runs if command == "diff" else runs[:1]), "--all")
    page.click("#kernels .sort")
    page.click("[aria-label='Zoom in']")
    page.mouse("mouseMoved", **page.place_of(".timeline"))
    page.type(SEARCH, "onerror=alert(1)>")
    page.each(NAMES, "e.click()")
    assert set(page.texts(".full-name")) == {HOSTILE, "<!--<script>", "plain???elif"}
    assert "<img src=x onerror=alert(2)>" in page.texts(".runs li")[0]
    assert page.each("img, script", "e.type") == ["application/json", "module"]


def test_the_policy_stops_what_the_page_did_not_bring(show, sample):
    """This also shows that the other tests would notice an error."""
    page = show("report", sample("where")[0])
    page.evaluate("void (new Image().src = 'beside-the-page.png')")
    page.evaluate("document.body.setAttribute('style', 'display: none')")
    page.settle()
    assert page.evaluate("getComputedStyle(document.body).display") == "block"
    assert "img-src" in str(page.problems)
    assert page.requests.pop().endswith("beside-the-page.png")
    page.problems.clear()


def test_a_thinned_page_says_so(cudelta, show, folder):
    names = [f"kernel_{i}_{'x' * 200}" for i in range(8000)]
    page = show("report", make_trace(cudelta, folder / "large", names, 3, 16_000))
    assert "Thinned out" in page.texts("#step")[0]
    assert "more left out" in page.texts("#kernels")[0]
    assert "have no detail" in page.texts("#kernels")[0]
    assert len(page.texts(NAMES)) == 8
    page.click("#kernels .more")
    assert len(page.texts(NAMES)) == 208


@pytest.mark.parametrize(
    ("command", "files", "present", "absent"),
    [
        ("report", ["nvprof-text/summary.txt"], {"shares", "kernels"}, {"step", "series"}),
        (
            "diff",
            ["nvprof-text/summary.txt", "nsys-stats/summary.txt"],
            {"causes", "kernels", "environment"},
            {"step", "series"},
        ),
        ("report", ["trtexec-log/trt10.log"], {"further"}, {"step", "series"}),
        ("report", ["trtexec-json/times.json"], {"series"}, {"step", "kernels"}),
        ("diff", ["trtexec-log/trt7.log", "trtexec-log/trt10.log"], {"causes"}, {"step"}),
        ("report", ["tegrastats/releases.log"], {"series"}, {"shares", "step", "kernels"}),
        ("diff", ["tegrastats/releases.log"] * 2, {"series"}, {"causes", "step", "kernels"}),
        ("diff", ["kineto/pytorch-2.json", "tegrastats/releases.log"], {"step"}, {"causes"}),
    ],
)
def test_what_a_source_lacks_is_left_out(cudelta, show, root, command, files, present, absent):
    runs = [root / "tests" / "fixtures" / file for file in files]
    page = show(command, *runs)
    assert present <= set(sections(page))
    assert not absent & set(sections(page))
    if command == "diff":
        assert page.each("header", "e.className") == [cudelta.json(command, *runs)["verdict"]]
    page.each(NAMES, "e.click()")
    assert not re.search(r"\b(NaN|null|undefined)\b", page.texts("body")[0])


def test_a_narrow_window_does_not_scroll_sideways(show, either):
    page = show(*either, "--all", width=360)
    page.click(NAMES)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert set(page.each(".scrolls:has(.kernels)", "e.scrollWidth - e.clientWidth")) == {0}


def contrast(first, second):
    """As WCAG 2 defines it, of two colours as "rgb(1, 2, 3)"."""

    def luminance(colour):
        parts = [int(part) / 255 for part in re.findall(r"\d+", colour)]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted([luminance(first), luminance(second)])
    return (lighter + 0.05) / (darker + 0.05)


def test_both_themes_can_be_read(show, either):
    page = show(*either)
    pictures = set()
    for theme in ("dark", "light"):
        page.set_theme(theme)
        pictures.add(picture(page))
        [ground] = page.each("body", "getComputedStyle(e).backgroundColor")
        inks = set(page.each("body :not(.badge)", "getComputedStyle(e).color"))
        assert min(contrast(ink, ground) for ink in inks) >= 4.5
        assert (contrast(ground, "rgb(0, 0, 0)") < 2) == (theme == "dark")
    assert len(pictures) == 2


def test_a_history_draws_its_runs_and_explains_each_change(cudelta, show, browser, folder):
    runs = [
        make_trace(cudelta, folder / f"<b>{i}.cudelta", [HOSTILE], ns=20_000 + i + 5000 * (i > 3))
        for i in range(8)
    ]
    show("history", *runs)
    assert browser.each("h1", "e.textContent")[0].startswith("1 change in 8 runs")
    assert "<b>4.cudelta: B is" in browser.each("#part-0 h2", "e.textContent")[0]
    assert browser.each("#runs canvas", "e.width > 0") == [True]
    assert browser.each("#part-0 td", "e.textContent").count("+5.00\u00a0µs") == 1


def test_the_flame_graph_zooms_and_swaps_sides(show, browser, root):
    show("diff", *(root / f"samples/traces/garbage-{twin}.cudelta" for twin in ("good", "bad")))

    def widths():
        return dict(browser.each("#flame .flame-bar", "[e.textContent, parseFloat(e.style.width)]"))

    assert "release_memory()" in browser.each("#breakdown tbody tr", "e.textContent")[0]
    assert widths()["release_memory()"] > 90 and widths()["GPU work"] < 10
    browser.click('#flame [aria-label^="GPU work"]')
    assert widths()["GPU work"] == 100 and "GPU idle" not in widths()
    browser.click("#flame .more")
    assert widths()["GPU work"] > 90 and "release_memory()" not in widths()
