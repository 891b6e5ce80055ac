# shellcheck shell=bash
# Completion for bash. Commands and flags come from `--help`, and so suit the cudelta at hand.

_cudelta_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

# The flags that `$@ --help` names before its examples.
_cudelta_flags() {
    echo --help
    "$@" --help 2>/dev/null | sed '/^Example/,$d' | grep -oE -e '--[a-z][a-z0-9-]*'
}

# The processes that `cudelta capture` can ask.
_cudelta_waiting_processes() {
    find /proc/[0-9]*/fd -lname '/memfd:cudelta-capture*' 2>/dev/null | cut -d / -f 3
}

# Completes what `cudelta record` is to run, once the cursor has reached it.
_cudelta_recorded_command() {
    local at=2 takes_value='^(-o|--(output|repeat|delay|duration|max-size|keep|on-stall|graphs))$'
    while ((at < COMP_CWORD)) && [[ ${COMP_WORDS[at]} == -* ]]; do
        local flag=${COMP_WORDS[at++]}
        [[ $flag == -- ]] && break
        [[ ${COMP_WORDS[at]} == = ]] && ((at++))
        [[ $flag =~ $takes_value ]] && ((at++))
    done
    ((at < COMP_CWORD)) || { ((at == COMP_CWORD)) && [[ $1 != -* ]]; } || return
    if declare -F _command_offset >/dev/null; then
        _command_offset "$at"
    elif ((at == COMP_CWORD)); then
        mapfile -t COMPREPLY < <(compgen -c -- "$1")
    fi
}

_cudelta() {
    local program=${1/#\~/$HOME} word=$2 flag=$3 command=${COMP_WORDS[1]}
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _cudelta_offer "--help $("$program" --help 2>/dev/null |
            sed -nE '/^Example/,$d; s/^  ([a-z-]+) .*/\1/p')" "$word"
        return
    fi
    [[ $command == record ]] && _cudelta_recorded_command "$word" && return
    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}
    case "$command $flag" in
    "record --graphs" | "compare --graphs") _cudelta_offer "nodes whole" "$word" ;;
    "capture --duration" | "compare --max-"* | "compare --warmup") ;;
    *" --metric") _cudelta_offer "wall gpu active p99 startup" "$word" ;;
    *" --mix") _cudelta_offer ignore "$word" ;;
    *" --by") _cudelta_offer "kernel operator module function package" "$word" ;;
    "export --to") _cudelta_offer "sqlite perfetto csv folded digest tidy" "$word" ;;
    "export --table")
        _cudelta_offer "events totals queries phases samples environment processes devices run" \
            "$word"
        ;;
    *)
        if [[ $word == -* ]]; then
            _cudelta_offer "$(_cudelta_flags "$program" "$command")" "$word"
        elif [[ $command == capture && $flag != -o && $flag != --output ]]; then
            _cudelta_offer "$(_cudelta_waiting_processes)" "$word"
        fi
        ;;
    esac
}

# With nothing to offer, bash completes file names.
complete -o bashdefault -o default -F _cudelta cudelta
