#include "cli/show.h"

#include "cli/render/html/page.h"
#include "cli/render/json/results.h"
#include "cli/render/text/results.h"

static struct json standard_json(void)
{
    return (struct json){.out = stdout, .indented_depth = 2};
}

bool show_report(const struct digest *digest, const struct view_options *options, struct error *err)
{
    if (options->format == OUTPUT_HTML)
        return html_report(digest, options, err);
    if (options->format == OUTPUT_JSON) {
        struct json json = standard_json();
        json_report(&json, NULL, digest);
        return true;
    }
    struct document document;
    document_open(&document, stdout, options->format == OUTPUT_MARKDOWN, err);
    text_report(&document, digest, options);
    return document_close(&document);
}

bool show_diff(const struct comparison *comparison, const struct view_options *options,
               struct error *err)
{
    if (options->format == OUTPUT_HTML)
        return html_diff(comparison, options, err);
    if (options->format == OUTPUT_JSON) {
        struct json json = standard_json();
        json_diff(&json, NULL, comparison);
        return true;
    }
    struct document document;
    document_open(&document, stdout, options->format == OUTPUT_MARKDOWN, err);
    text_diff(&document, comparison, options);
    return document_close(&document);
}
