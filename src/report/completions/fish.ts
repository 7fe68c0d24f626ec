import { fishWord } from "../../base/quote";
import { HEADER, type Row } from "./table";

const quote = (text: string): string => (/^[\w-]+$/.test(text) ? text : fishWord(text));

const branch = ([key, values]: Row): string =>
  `        case ${quote(key)}\n            printf '%s\\n' ${values.map(quote).join(" ")}`;

export const fish = (rows: readonly Row[]): string => `${HEADER}

function __envgate_lookup
    switch $argv[1]
${rows.map(branch).join("\n")}
        case '*'
            return 1
    end
end

# Completes these words and the current one as a command line of their own.
function __envgate_hand_over
    # fish would run a substitution that stands where a command does.
    string match -q -- '*(*' "$(commandline -ct)"; and return
    set -l words (string escape -- $argv) "$(commandline -ct)"
    complete --do-complete="$words"
end

function __envgate_complete
    set -l words (commandline -opc)
    set -l current "$(commandline -ct)"
    set -l at envgate
    set -l operands 0
    set -l owed false
    set -l prefix ''
    set -l takes
    set -l found

    while set -e words[1]; and set -q words[1]
        set -l word $words[1]
        if test $owed = true
            set owed false
            test $takes[1] = many; or set takes
        else if contains -- $word --
            __envgate_hand_over $words[2..]
            return
        else if string match -q -- '-*' $word
            set takes (__envgate_lookup "$at:$word"); and set owed true
        else if set -q takes[1]
            continue
        else if set found (__envgate_lookup "$at:command $word")
            set at $found
        else if set found (__envgate_lookup "$at:rest"); and test $found[2] = command
            __envgate_hand_over $words
            return
        else
            set operands (math $operands + 1)
        end
    end

    if test $owed = true; or begin; set -q takes[1]; and not string match -q -- '-*' $current; end
        set found $takes
    else if set -l flag (string match -r -- '^--[^=]+(?==)' $current)
        set prefix $flag=
        set found (__envgate_lookup "$at:$flag")
    else if string match -q -- '-*' $current
        __envgate_lookup "$at:flags" | string replace : \\t
        return
    else if not set found (__envgate_lookup "$at:$operands"; or __envgate_lookup "$at:rest")
        string replace -- : \\t (__envgate_lookup "$at:commands"; or __envgate_lookup "$at:flags")
        return
    end

    switch "$found[2]"
        case files
            # A command that fish does not know gets its plain file completion.
            __envgate_hand_over __envgate_any_file
        case command
            __envgate_hand_over
        case words
            printf '%s\\n' $prefix$found[3..]
        case profiles variables grants allowable
            if test $found[2] = allowable; and string match -qr -- '^[/.~]' $current
                __envgate_hand_over __envgate_any_file
                return
            end
            if test $found[2] = variables; and set -l listed (string match -r -- '^.*,' $current)
                set prefix $listed
            end
            command -q envgate; and printf '%s\\n' $prefix(command envgate __names $found[2] 2>/dev/null)
    end
end

complete --command envgate --erase
complete --command envgate --no-files --arguments '(__envgate_complete)'
`;
