# Generated from envgate's command definitions by `envgate completion`. Do not edit.

function __envgate_lookup
    switch $argv[1]
        case 'envgate:flags'
            printf '%s\n' '-V:output the version number' '--version:output the version number' '-h:display help for command' '--help:display help for command'
        case 'envgate:commands'
            printf '%s\n' 'run:run a command with a filtered environment' 'setup:make plain agent commands go through envgate' 'allow:give this project\'s agents a variable, path, host, port or grant' 'keep:review, keep or discard a guarded agent\'s pending changes' 'leaks:find the secrets that your agents saw, or that are in files' 'explain:say why a variable, path or host is given or withheld' 'doctor:check the set-up, and fail a CI job on a leak' 'profile:manage profiles and approvals' 'scan:scan one shell command: exit 0 allow, 1 block, 2 warn' 'audit:read and check the audit log' 'completion:print a shell\'s completion script' 'help:display help for command'
        case 'envgate:command run'
            printf '%s\n' 'envgate run'
        case 'envgate run:flags'
            printf '%s\n' '-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project\'s envgate.toml' '--agent:treat the command as this agent' '--pass:keep these names or globs' '--drop:withhold these names or globs' '--set:set a variable' '--agent-key:the agent\'s own sign-in' '--home:the child\'s home' '--grant:lend a sign-in without its token: github, npm, ssh or sign' '--mask:take secrets out of what the model is sent' '--no-mask:send the model\'s requests unmasked' '--scan:scan each shell command with Tirith before it runs' '--allow-host:let it reach only these hosts, or a set such as @npm' '--allow-port:a loopback port outside that it can still reach' '--publish:a port of its own that loopback outside can reach' '--browser:give the agent a browser through the gate' '--guard:your own home, with no credential in sight (Linux)' '--no-guard:turn the guard off' '-q:do not name what was withheld (or ENVGATE_QUIET=1)' '--quiet:do not name what was withheld (or ENVGATE_QUIET=1)' '-h:display help for command' '--help:display help for command'
        case 'envgate run:-p'
            printf '%s\n' one profiles
        case 'envgate run:--profile'
            printf '%s\n' one profiles
        case 'envgate run:--config'
            printf '%s\n' one files
        case 'envgate run:--agent-config'
            printf '%s\n' one files
        case 'envgate run:--agent'
            printf '%s\n' one words claude claude-acp codex gemini opencode qwen copilot kimi hermes aider cursor amp codex-acp pi continue cline droid auggie crush goose kiro openhands vibe
        case 'envgate run:--pass'
            printf '%s\n' one variables
        case 'envgate run:--drop'
            printf '%s\n' one variables
        case 'envgate run:--set'
            printf '%s\n' one text
        case 'envgate run:--agent-key'
            printf '%s\n' one words pass broker drop
        case 'envgate run:--home'
            printf '%s\n' one words real disposable persistent
        case 'envgate run:--grant'
            printf '%s\n' one grants
        case 'envgate run:--allow-host'
            printf '%s\n' one text
        case 'envgate run:--allow-port'
            printf '%s\n' one text
        case 'envgate run:--publish'
            printf '%s\n' one text
        case 'envgate run:rest'
            printf '%s\n' many command
        case 'envgate:command setup'
            printf '%s\n' 'envgate setup'
        case 'envgate setup:flags'
            printf '%s\n' '--level:instead of the strongest that works here' '--shim:this is the agent, not a program of that name' '-y:do not ask' '--yes:do not ask' '--undo:take back everything that setup changed' '-h:display help for command' '--help:display help for command'
        case 'envgate setup:--level'
            printf '%s\n' one words filter mask guard
        case 'envgate setup:--shim'
            printf '%s\n' one text
        case 'envgate:command allow'
            printf '%s\n' 'envgate allow'
        case 'envgate allow:flags'
            printf '%s\n' '--write:let them change the paths too' '--everywhere:in every project' '--remove:take it back' '-h:display help for command' '--help:display help for command'
        case 'envgate allow:rest'
            printf '%s\n' many allowable
        case 'envgate:command keep'
            printf '%s\n' 'envgate keep'
        case 'envgate keep:flags'
            printf '%s\n' '--all:every pending change of this project' '--diff:only show the differences' '--discard:drop the changes instead' '-h:display help for command' '--help:display help for command'
        case 'envgate keep:rest'
            printf '%s\n' many files
        case 'envgate:command leaks'
            printf '%s\n' 'envgate leaks'
        case 'envgate leaks:flags'
            printf '%s\n' '--staged:search what the next commit would add' '--scrub:take the secrets out of the transcripts, after asking' '-y:do not ask' '--yes:do not ask' '--fail-on:with warn, warnings exit 1 too' '--format:the report\'s format' '--json:short for --format json' '--output:write that format there, and the text report here' '--ignore:accept a variable without granting it' '-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project\'s envgate.toml' '-h:display help for command' '--help:display help for command'
        case 'envgate leaks:--fail-on'
            printf '%s\n' one words warn fail
        case 'envgate leaks:--format'
            printf '%s\n' one words text json sarif junit github
        case 'envgate leaks:--output'
            printf '%s\n' one files
        case 'envgate leaks:--ignore'
            printf '%s\n' one variables
        case 'envgate leaks:-p'
            printf '%s\n' one profiles
        case 'envgate leaks:--profile'
            printf '%s\n' one profiles
        case 'envgate leaks:--config'
            printf '%s\n' one files
        case 'envgate leaks:--agent-config'
            printf '%s\n' one files
        case 'envgate leaks:rest'
            printf '%s\n' many files
        case 'envgate:command explain'
            printf '%s\n' 'envgate explain'
        case 'envgate explain:flags'
            printf '%s\n' '-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project\'s envgate.toml' '--agent:treat the command as this agent' '--pass:keep these names or globs' '--drop:withhold these names or globs' '--set:set a variable' '--agent-key:the agent\'s own sign-in' '--home:the child\'s home' '--grant:lend a sign-in without its token: github, npm, ssh or sign' '--mask:take secrets out of what the model is sent' '--no-mask:send the model\'s requests unmasked' '--scan:scan each shell command with Tirith before it runs' '--allow-host:let it reach only these hosts, or a set such as @npm' '--allow-port:a loopback port outside that it can still reach' '--publish:a port of its own that loopback outside can reach' '--browser:give the agent a browser through the gate' '--guard:your own home, with no credential in sight (Linux)' '--no-guard:turn the guard off' '--json:print JSON' '--all:list plain variables, redirects and paths too' '-h:display help for command' '--help:display help for command'
        case 'envgate explain:-p'
            printf '%s\n' one profiles
        case 'envgate explain:--profile'
            printf '%s\n' one profiles
        case 'envgate explain:--config'
            printf '%s\n' one files
        case 'envgate explain:--agent-config'
            printf '%s\n' one files
        case 'envgate explain:--agent'
            printf '%s\n' one words claude claude-acp codex gemini opencode qwen copilot kimi hermes aider cursor amp codex-acp pi continue cline droid auggie crush goose kiro openhands vibe
        case 'envgate explain:--pass'
            printf '%s\n' one variables
        case 'envgate explain:--drop'
            printf '%s\n' one variables
        case 'envgate explain:--set'
            printf '%s\n' one text
        case 'envgate explain:--agent-key'
            printf '%s\n' one words pass broker drop
        case 'envgate explain:--home'
            printf '%s\n' one words real disposable persistent
        case 'envgate explain:--grant'
            printf '%s\n' one grants
        case 'envgate explain:--allow-host'
            printf '%s\n' one text
        case 'envgate explain:--allow-port'
            printf '%s\n' one text
        case 'envgate explain:--publish'
            printf '%s\n' one text
        case 'envgate explain:rest'
            printf '%s\n' many variables
        case 'envgate:command doctor'
            printf '%s\n' 'envgate doctor'
        case 'envgate doctor:flags'
            printf '%s\n' '-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project\'s envgate.toml' '--agent:treat the command as this agent' '--pass:keep these names or globs' '--drop:withhold these names or globs' '--set:set a variable' '--agent-key:the agent\'s own sign-in' '--home:the child\'s home' '--grant:lend a sign-in without its token: github, npm, ssh or sign' '--mask:take secrets out of what the model is sent' '--no-mask:send the model\'s requests unmasked' '--scan:scan each shell command with Tirith before it runs' '--allow-host:let it reach only these hosts, or a set such as @npm' '--allow-port:a loopback port outside that it can still reach' '--publish:a port of its own that loopback outside can reach' '--browser:give the agent a browser through the gate' '--guard:your own home, with no credential in sight (Linux)' '--no-guard:turn the guard off' '--all:list every check, the passes too' '--strict:exit 1 if a check fails' '--fail-on:as --strict; with warn, warnings count too' '--format:the report\'s format' '--json:short for --format json' '--output:write that format there, and the text report here' '--ignore:accept a variable without granting it' '--skip:skip a check, or a group such as bypass' '--ambient:judge the present environment as if it were the agent\'s' '--leaks:search files and folders, as envgate leaks does' '--remote:roundtrip through \'ssh HOST\', \'docker exec -i NAME\' and the like' '--server-url:roundtrip through a WebCodex server' '--user-token-file:the file with its user token' '--project:its project, as agent:CLIENT:PROJECT' '-h:display help for command' '--help:display help for command'
        case 'envgate doctor:-p'
            printf '%s\n' one profiles
        case 'envgate doctor:--profile'
            printf '%s\n' one profiles
        case 'envgate doctor:--config'
            printf '%s\n' one files
        case 'envgate doctor:--agent-config'
            printf '%s\n' one files
        case 'envgate doctor:--agent'
            printf '%s\n' one words claude claude-acp codex gemini opencode qwen copilot kimi hermes aider cursor amp codex-acp pi continue cline droid auggie crush goose kiro openhands vibe
        case 'envgate doctor:--pass'
            printf '%s\n' one variables
        case 'envgate doctor:--drop'
            printf '%s\n' one variables
        case 'envgate doctor:--set'
            printf '%s\n' one text
        case 'envgate doctor:--agent-key'
            printf '%s\n' one words pass broker drop
        case 'envgate doctor:--home'
            printf '%s\n' one words real disposable persistent
        case 'envgate doctor:--grant'
            printf '%s\n' one grants
        case 'envgate doctor:--allow-host'
            printf '%s\n' one text
        case 'envgate doctor:--allow-port'
            printf '%s\n' one text
        case 'envgate doctor:--publish'
            printf '%s\n' one text
        case 'envgate doctor:--fail-on'
            printf '%s\n' one words warn fail
        case 'envgate doctor:--format'
            printf '%s\n' one words text json sarif junit github
        case 'envgate doctor:--output'
            printf '%s\n' one files
        case 'envgate doctor:--ignore'
            printf '%s\n' one variables
        case 'envgate doctor:--skip'
            printf '%s\n' one text
        case 'envgate doctor:--leaks'
            printf '%s\n' many files
        case 'envgate doctor:--remote'
            printf '%s\n' one text
        case 'envgate doctor:--server-url'
            printf '%s\n' one text
        case 'envgate doctor:--user-token-file'
            printf '%s\n' one files
        case 'envgate doctor:--project'
            printf '%s\n' one text
        case 'envgate:command profile'
            printf '%s\n' 'envgate profile'
        case 'envgate profile:flags'
            printf '%s\n' '-h:display help for command' '--help:display help for command'
        case 'envgate profile:commands'
            printf '%s\n' 'list:list the profiles and bindings, and say which is effective here' 'show:show a profile\'s settings and where each comes from' 'init:write an envgate.toml that fits this project' 'pass:grant variables to the effective profile, for good' 'trust:review and approve the project\'s envgate.toml' 'untrust:forget every approval of the project\'s envgate.toml' 'refresh:run the profile\'s init_script again' 'reset:delete a profile\'s persistent home, browser sign-ins and downloads' 'help:display help for command'
        case 'envgate profile:command list'
            printf '%s\n' 'envgate profile list'
        case 'envgate profile list:flags'
            printf '%s\n' '-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project\'s envgate.toml' '--json:print JSON' '-h:display help for command' '--help:display help for command'
        case 'envgate profile list:-p'
            printf '%s\n' one profiles
        case 'envgate profile list:--profile'
            printf '%s\n' one profiles
        case 'envgate profile list:--config'
            printf '%s\n' one files
        case 'envgate profile list:--agent-config'
            printf '%s\n' one files
        case 'envgate profile:command show'
            printf '%s\n' 'envgate profile show'
        case 'envgate profile show:flags'
            printf '%s\n' '-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project\'s envgate.toml' '--json:print JSON' '-h:display help for command' '--help:display help for command'
        case 'envgate profile show:-p'
            printf '%s\n' one profiles
        case 'envgate profile show:--profile'
            printf '%s\n' one profiles
        case 'envgate profile show:--config'
            printf '%s\n' one files
        case 'envgate profile show:--agent-config'
            printf '%s\n' one files
        case 'envgate profile show:0'
            printf '%s\n' one profiles
        case 'envgate profile:command init'
            printf '%s\n' 'envgate profile init'
        case 'envgate profile init:flags'
            printf '%s\n' '-h:display help for command' '--help:display help for command'
        case 'envgate profile:command pass'
            printf '%s\n' 'envgate profile pass'
        case 'envgate profile pass:flags'
            printf '%s\n' '-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project\'s envgate.toml' '-h:display help for command' '--help:display help for command'
        case 'envgate profile pass:-p'
            printf '%s\n' one profiles
        case 'envgate profile pass:--profile'
            printf '%s\n' one profiles
        case 'envgate profile pass:--config'
            printf '%s\n' one files
        case 'envgate profile pass:--agent-config'
            printf '%s\n' one files
        case 'envgate profile pass:rest'
            printf '%s\n' many variables
        case 'envgate profile:command trust'
            printf '%s\n' 'envgate profile trust'
        case 'envgate profile trust:flags'
            printf '%s\n' '-y:do not ask' '--yes:do not ask' '-h:display help for command' '--help:display help for command'
        case 'envgate profile:command untrust'
            printf '%s\n' 'envgate profile untrust'
        case 'envgate profile untrust:flags'
            printf '%s\n' '-h:display help for command' '--help:display help for command'
        case 'envgate profile:command refresh'
            printf '%s\n' 'envgate profile refresh'
        case 'envgate profile refresh:flags'
            printf '%s\n' '-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project\'s envgate.toml' '-h:display help for command' '--help:display help for command'
        case 'envgate profile refresh:-p'
            printf '%s\n' one profiles
        case 'envgate profile refresh:--profile'
            printf '%s\n' one profiles
        case 'envgate profile refresh:--config'
            printf '%s\n' one files
        case 'envgate profile refresh:--agent-config'
            printf '%s\n' one files
        case 'envgate profile:command reset'
            printf '%s\n' 'envgate profile reset'
        case 'envgate profile reset:flags'
            printf '%s\n' '-h:display help for command' '--help:display help for command'
        case 'envgate profile reset:0'
            printf '%s\n' one profiles
        case 'envgate profile:command help'
            printf '%s\n' 'envgate profile help'
        case 'envgate profile help:0'
            printf '%s\n' one words list show init pass trust untrust refresh reset
        case 'envgate:command scan'
            printf '%s\n' 'envgate scan'
        case 'envgate scan:flags'
            printf '%s\n' '-p:the profile (or ENVGATE_PROFILE)' '--profile:the profile (or ENVGATE_PROFILE)' '--config:use this file alone (or ENVGATE_CONFIG)' '--agent-config:use a WebCodex agent.toml alone' '--no-project:ignore the project\'s envgate.toml' '--agent:treat the command as this agent' '--pass:keep these names or globs' '--drop:withhold these names or globs' '--set:set a variable' '--agent-key:the agent\'s own sign-in' '--home:the child\'s home' '--grant:lend a sign-in without its token: github, npm, ssh or sign' '--mask:take secrets out of what the model is sent' '--no-mask:send the model\'s requests unmasked' '--scan:scan each shell command with Tirith before it runs' '--allow-host:let it reach only these hosts, or a set such as @npm' '--allow-port:a loopback port outside that it can still reach' '--publish:a port of its own that loopback outside can reach' '--browser:give the agent a browser through the gate' '--guard:your own home, with no credential in sight (Linux)' '--no-guard:turn the guard off' '--json:print JSON' '--hook:read and answer as this agent\'s hook' '-h:display help for command' '--help:display help for command'
        case 'envgate scan:-p'
            printf '%s\n' one profiles
        case 'envgate scan:--profile'
            printf '%s\n' one profiles
        case 'envgate scan:--config'
            printf '%s\n' one files
        case 'envgate scan:--agent-config'
            printf '%s\n' one files
        case 'envgate scan:--agent'
            printf '%s\n' one words claude claude-acp codex gemini opencode qwen copilot kimi hermes aider cursor amp codex-acp pi continue cline droid auggie crush goose kiro openhands vibe
        case 'envgate scan:--pass'
            printf '%s\n' one variables
        case 'envgate scan:--drop'
            printf '%s\n' one variables
        case 'envgate scan:--set'
            printf '%s\n' one text
        case 'envgate scan:--agent-key'
            printf '%s\n' one words pass broker drop
        case 'envgate scan:--home'
            printf '%s\n' one words real disposable persistent
        case 'envgate scan:--grant'
            printf '%s\n' one grants
        case 'envgate scan:--allow-host'
            printf '%s\n' one text
        case 'envgate scan:--allow-port'
            printf '%s\n' one text
        case 'envgate scan:--publish'
            printf '%s\n' one text
        case 'envgate scan:--hook'
            printf '%s\n' one words claude claude-acp codex gemini opencode qwen copilot kimi hermes aider cursor amp codex-acp pi continue cline droid auggie crush goose kiro openhands vibe
        case 'envgate:command audit'
            printf '%s\n' 'envgate audit'
        case 'envgate audit:flags'
            printf '%s\n' '-h:display help for command' '--help:display help for command'
        case 'envgate audit:commands'
            printf '%s\n' 'show:list the records, newest last' 'verify:check the whole chain' 'archive:set the log aside and start a new one' 'help:display help for command'
        case 'envgate audit:command show'
            printf '%s\n' 'envgate audit show'
        case 'envgate audit show:flags'
            printf '%s\n' '--json:print JSON' '--details:every record of each launch' '--launch:only this launch' '--agent:only this agent\'s launches' '--variable:only launches that passed, brokered or withheld it' '--since:from a date, or an age such as 2h or 7d' '--until:up to a date or an age' '--last:only this many of the newest' '-h:display help for command' '--help:display help for command'
        case 'envgate audit show:--launch'
            printf '%s\n' one text
        case 'envgate audit show:--agent'
            printf '%s\n' one words claude claude-acp codex gemini opencode qwen copilot kimi hermes aider cursor amp codex-acp pi continue cline droid auggie crush goose kiro openhands vibe
        case 'envgate audit show:--variable'
            printf '%s\n' one variables
        case 'envgate audit show:--since'
            printf '%s\n' one text
        case 'envgate audit show:--until'
            printf '%s\n' one text
        case 'envgate audit show:--last'
            printf '%s\n' one text
        case 'envgate audit:command verify'
            printf '%s\n' 'envgate audit verify'
        case 'envgate audit verify:flags'
            printf '%s\n' '--json:print JSON' '-h:display help for command' '--help:display help for command'
        case 'envgate audit:command archive'
            printf '%s\n' 'envgate audit archive'
        case 'envgate audit archive:flags'
            printf '%s\n' '-h:display help for command' '--help:display help for command'
        case 'envgate audit:command help'
            printf '%s\n' 'envgate audit help'
        case 'envgate audit help:0'
            printf '%s\n' one words show verify archive
        case 'envgate:command completion'
            printf '%s\n' 'envgate completion'
        case 'envgate completion:flags'
            printf '%s\n' '-h:display help for command' '--help:display help for command'
        case 'envgate completion:0'
            printf '%s\n' one words bash zsh fish powershell
        case 'envgate:command help'
            printf '%s\n' 'envgate help'
        case 'envgate help:0'
            printf '%s\n' one words run setup allow keep leaks explain doctor profile scan audit completion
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
        __envgate_lookup "$at:flags" | string replace : \t
        return
    else if not set found (__envgate_lookup "$at:$operands"; or __envgate_lookup "$at:rest")
        string replace -- : \t (__envgate_lookup "$at:commands"; or __envgate_lookup "$at:flags")
        return
    end

    switch "$found[2]"
        case files
            # A command that fish does not know gets its plain file completion.
            __envgate_hand_over __envgate_any_file
        case command
            __envgate_hand_over
        case words
            printf '%s\n' $prefix$found[3..]
        case profiles variables grants allowable
            if test $found[2] = allowable; and string match -qr -- '^[/.~]' $current
                __envgate_hand_over __envgate_any_file
                return
            end
            if test $found[2] = variables; and set -l listed (string match -r -- '^.*,' $current)
                set prefix $listed
            end
            command -q envgate; and printf '%s\n' $prefix(command envgate __names $found[2] 2>/dev/null)
    end
end

complete --command envgate --erase
complete --command envgate --no-files --arguments '(__envgate_complete)'
