# Generated from envgate's command definitions by `envgate completion`. Do not edit.

Register-ArgumentCompleter -Native -CommandName envgate -ScriptBlock {
    param($replaced, $commandAst, $cursor)
    Set-StrictMode -Off

    function Find-Row([string] $key) {
        switch -Exact -CaseSensitive ($key) {
            'envgate:flags' { '-V:output the version number', '--version:output the version number', '-h:display help for command', '--help:display help for command' }
            'envgate:commands' { 'run:run a command with a filtered environment', 'setup:make plain agent commands go through envgate', 'allow:give this project''s agents a variable, path, host, port or grant', 'keep:review, keep or discard a guarded agent''s pending changes', 'leaks:find the secrets that your agents saw, or that are in files', 'explain:say why a variable, path or host is given or withheld', 'doctor:check the set-up, and fail a CI job on a leak', 'profile:manage profiles and approvals', 'scan:scan one shell command: exit 0 allow, 1 block, 2 warn', 'audit:read and check the audit log', 'completion:print a shell''s completion script', 'help:display help for command' }
            'envgate:command run' { 'envgate run' }
            'envgate run:flags' { '-p:the profile (or ENVGATE_PROFILE)', '--profile:the profile (or ENVGATE_PROFILE)', '--config:use this file alone (or ENVGATE_CONFIG)', '--agent-config:use a WebCodex agent.toml alone', '--no-project:ignore the project''s envgate.toml', '--agent:treat the command as this agent', '--pass:keep these names or globs', '--drop:withhold these names or globs', '--set:set a variable', '--agent-key:the agent''s own sign-in', '--home:the child''s home', '--grant:lend a sign-in without its token: github, npm, ssh or sign', '--mask:take secrets out of what the model is sent', '--no-mask:send the model''s requests unmasked', '--scan:scan each shell command with Tirith before it runs', '--allow-host:let it reach only these hosts, or a set such as @npm', '--allow-port:a loopback port outside that it can still reach', '--publish:a port of its own that loopback outside can reach', '--browser:give the agent a browser through the gate', '--guard:your own home, with no credential in sight (Linux)', '--no-guard:turn the guard off', '-q:do not name what was withheld (or ENVGATE_QUIET=1)', '--quiet:do not name what was withheld (or ENVGATE_QUIET=1)', '-h:display help for command', '--help:display help for command' }
            'envgate run:-p' { 'one', 'profiles' }
            'envgate run:--profile' { 'one', 'profiles' }
            'envgate run:--config' { 'one', 'files' }
            'envgate run:--agent-config' { 'one', 'files' }
            'envgate run:--agent' { 'one', 'words', 'claude', 'claude-acp', 'codex', 'gemini', 'opencode', 'qwen', 'copilot', 'kimi', 'hermes', 'aider', 'cursor', 'amp', 'codex-acp', 'pi', 'continue', 'cline', 'droid', 'auggie', 'crush', 'goose', 'kiro', 'openhands', 'vibe' }
            'envgate run:--pass' { 'one', 'variables' }
            'envgate run:--drop' { 'one', 'variables' }
            'envgate run:--set' { 'one', 'text' }
            'envgate run:--agent-key' { 'one', 'words', 'pass', 'broker', 'drop' }
            'envgate run:--home' { 'one', 'words', 'real', 'disposable', 'persistent' }
            'envgate run:--grant' { 'one', 'grants' }
            'envgate run:--allow-host' { 'one', 'text' }
            'envgate run:--allow-port' { 'one', 'text' }
            'envgate run:--publish' { 'one', 'text' }
            'envgate run:rest' { 'many', 'command' }
            'envgate:command setup' { 'envgate setup' }
            'envgate setup:flags' { '--level:instead of the strongest that works here', '--shim:this is the agent, not a program of that name', '-y:do not ask', '--yes:do not ask', '--undo:take back everything that setup changed', '-h:display help for command', '--help:display help for command' }
            'envgate setup:--level' { 'one', 'words', 'filter', 'mask', 'guard' }
            'envgate setup:--shim' { 'one', 'text' }
            'envgate:command allow' { 'envgate allow' }
            'envgate allow:flags' { '--write:let them change the paths too', '--everywhere:in every project', '--remove:take it back', '-h:display help for command', '--help:display help for command' }
            'envgate allow:rest' { 'many', 'allowable' }
            'envgate:command keep' { 'envgate keep' }
            'envgate keep:flags' { '--all:every pending change of this project', '--diff:only show the differences', '--discard:drop the changes instead', '-h:display help for command', '--help:display help for command' }
            'envgate keep:rest' { 'many', 'files' }
            'envgate:command leaks' { 'envgate leaks' }
            'envgate leaks:flags' { '--staged:search what the next commit would add', '--scrub:take the secrets out of the transcripts, after asking', '-y:do not ask', '--yes:do not ask', '--fail-on:with warn, warnings exit 1 too', '--format:the report''s format', '--json:short for --format json', '--output:write that format there, and the text report here', '--ignore:accept a variable without granting it', '-p:the profile (or ENVGATE_PROFILE)', '--profile:the profile (or ENVGATE_PROFILE)', '--config:use this file alone (or ENVGATE_CONFIG)', '--agent-config:use a WebCodex agent.toml alone', '--no-project:ignore the project''s envgate.toml', '-h:display help for command', '--help:display help for command' }
            'envgate leaks:--fail-on' { 'one', 'words', 'warn', 'fail' }
            'envgate leaks:--format' { 'one', 'words', 'text', 'json', 'sarif', 'junit', 'github' }
            'envgate leaks:--output' { 'one', 'files' }
            'envgate leaks:--ignore' { 'one', 'variables' }
            'envgate leaks:-p' { 'one', 'profiles' }
            'envgate leaks:--profile' { 'one', 'profiles' }
            'envgate leaks:--config' { 'one', 'files' }
            'envgate leaks:--agent-config' { 'one', 'files' }
            'envgate leaks:rest' { 'many', 'files' }
            'envgate:command explain' { 'envgate explain' }
            'envgate explain:flags' { '-p:the profile (or ENVGATE_PROFILE)', '--profile:the profile (or ENVGATE_PROFILE)', '--config:use this file alone (or ENVGATE_CONFIG)', '--agent-config:use a WebCodex agent.toml alone', '--no-project:ignore the project''s envgate.toml', '--agent:treat the command as this agent', '--pass:keep these names or globs', '--drop:withhold these names or globs', '--set:set a variable', '--agent-key:the agent''s own sign-in', '--home:the child''s home', '--grant:lend a sign-in without its token: github, npm, ssh or sign', '--mask:take secrets out of what the model is sent', '--no-mask:send the model''s requests unmasked', '--scan:scan each shell command with Tirith before it runs', '--allow-host:let it reach only these hosts, or a set such as @npm', '--allow-port:a loopback port outside that it can still reach', '--publish:a port of its own that loopback outside can reach', '--browser:give the agent a browser through the gate', '--guard:your own home, with no credential in sight (Linux)', '--no-guard:turn the guard off', '--json:print JSON', '--all:list plain variables, redirects and paths too', '-h:display help for command', '--help:display help for command' }
            'envgate explain:-p' { 'one', 'profiles' }
            'envgate explain:--profile' { 'one', 'profiles' }
            'envgate explain:--config' { 'one', 'files' }
            'envgate explain:--agent-config' { 'one', 'files' }
            'envgate explain:--agent' { 'one', 'words', 'claude', 'claude-acp', 'codex', 'gemini', 'opencode', 'qwen', 'copilot', 'kimi', 'hermes', 'aider', 'cursor', 'amp', 'codex-acp', 'pi', 'continue', 'cline', 'droid', 'auggie', 'crush', 'goose', 'kiro', 'openhands', 'vibe' }
            'envgate explain:--pass' { 'one', 'variables' }
            'envgate explain:--drop' { 'one', 'variables' }
            'envgate explain:--set' { 'one', 'text' }
            'envgate explain:--agent-key' { 'one', 'words', 'pass', 'broker', 'drop' }
            'envgate explain:--home' { 'one', 'words', 'real', 'disposable', 'persistent' }
            'envgate explain:--grant' { 'one', 'grants' }
            'envgate explain:--allow-host' { 'one', 'text' }
            'envgate explain:--allow-port' { 'one', 'text' }
            'envgate explain:--publish' { 'one', 'text' }
            'envgate explain:rest' { 'many', 'variables' }
            'envgate:command doctor' { 'envgate doctor' }
            'envgate doctor:flags' { '-p:the profile (or ENVGATE_PROFILE)', '--profile:the profile (or ENVGATE_PROFILE)', '--config:use this file alone (or ENVGATE_CONFIG)', '--agent-config:use a WebCodex agent.toml alone', '--no-project:ignore the project''s envgate.toml', '--agent:treat the command as this agent', '--pass:keep these names or globs', '--drop:withhold these names or globs', '--set:set a variable', '--agent-key:the agent''s own sign-in', '--home:the child''s home', '--grant:lend a sign-in without its token: github, npm, ssh or sign', '--mask:take secrets out of what the model is sent', '--no-mask:send the model''s requests unmasked', '--scan:scan each shell command with Tirith before it runs', '--allow-host:let it reach only these hosts, or a set such as @npm', '--allow-port:a loopback port outside that it can still reach', '--publish:a port of its own that loopback outside can reach', '--browser:give the agent a browser through the gate', '--guard:your own home, with no credential in sight (Linux)', '--no-guard:turn the guard off', '--all:list every check, the passes too', '--strict:exit 1 if a check fails', '--fail-on:as --strict; with warn, warnings count too', '--format:the report''s format', '--json:short for --format json', '--output:write that format there, and the text report here', '--ignore:accept a variable without granting it', '--skip:skip a check, or a group such as bypass', '--ambient:judge the present environment as if it were the agent''s', '--leaks:search files and folders, as envgate leaks does', '--remote:roundtrip through ''ssh HOST'', ''docker exec -i NAME'' and the like', '--server-url:roundtrip through a WebCodex server', '--user-token-file:the file with its user token', '--project:its project, as agent:CLIENT:PROJECT', '-h:display help for command', '--help:display help for command' }
            'envgate doctor:-p' { 'one', 'profiles' }
            'envgate doctor:--profile' { 'one', 'profiles' }
            'envgate doctor:--config' { 'one', 'files' }
            'envgate doctor:--agent-config' { 'one', 'files' }
            'envgate doctor:--agent' { 'one', 'words', 'claude', 'claude-acp', 'codex', 'gemini', 'opencode', 'qwen', 'copilot', 'kimi', 'hermes', 'aider', 'cursor', 'amp', 'codex-acp', 'pi', 'continue', 'cline', 'droid', 'auggie', 'crush', 'goose', 'kiro', 'openhands', 'vibe' }
            'envgate doctor:--pass' { 'one', 'variables' }
            'envgate doctor:--drop' { 'one', 'variables' }
            'envgate doctor:--set' { 'one', 'text' }
            'envgate doctor:--agent-key' { 'one', 'words', 'pass', 'broker', 'drop' }
            'envgate doctor:--home' { 'one', 'words', 'real', 'disposable', 'persistent' }
            'envgate doctor:--grant' { 'one', 'grants' }
            'envgate doctor:--allow-host' { 'one', 'text' }
            'envgate doctor:--allow-port' { 'one', 'text' }
            'envgate doctor:--publish' { 'one', 'text' }
            'envgate doctor:--fail-on' { 'one', 'words', 'warn', 'fail' }
            'envgate doctor:--format' { 'one', 'words', 'text', 'json', 'sarif', 'junit', 'github' }
            'envgate doctor:--output' { 'one', 'files' }
            'envgate doctor:--ignore' { 'one', 'variables' }
            'envgate doctor:--skip' { 'one', 'text' }
            'envgate doctor:--leaks' { 'many', 'files' }
            'envgate doctor:--remote' { 'one', 'text' }
            'envgate doctor:--server-url' { 'one', 'text' }
            'envgate doctor:--user-token-file' { 'one', 'files' }
            'envgate doctor:--project' { 'one', 'text' }
            'envgate:command profile' { 'envgate profile' }
            'envgate profile:flags' { '-h:display help for command', '--help:display help for command' }
            'envgate profile:commands' { 'list:list the profiles and bindings, and say which is effective here', 'show:show a profile''s settings and where each comes from', 'init:write an envgate.toml that fits this project', 'pass:grant variables to the effective profile, for good', 'trust:review and approve the project''s envgate.toml', 'untrust:forget every approval of the project''s envgate.toml', 'refresh:run the profile''s init_script again', 'reset:delete a profile''s persistent home, browser sign-ins and downloads', 'help:display help for command' }
            'envgate profile:command list' { 'envgate profile list' }
            'envgate profile list:flags' { '-p:the profile (or ENVGATE_PROFILE)', '--profile:the profile (or ENVGATE_PROFILE)', '--config:use this file alone (or ENVGATE_CONFIG)', '--agent-config:use a WebCodex agent.toml alone', '--no-project:ignore the project''s envgate.toml', '--json:print JSON', '-h:display help for command', '--help:display help for command' }
            'envgate profile list:-p' { 'one', 'profiles' }
            'envgate profile list:--profile' { 'one', 'profiles' }
            'envgate profile list:--config' { 'one', 'files' }
            'envgate profile list:--agent-config' { 'one', 'files' }
            'envgate profile:command show' { 'envgate profile show' }
            'envgate profile show:flags' { '-p:the profile (or ENVGATE_PROFILE)', '--profile:the profile (or ENVGATE_PROFILE)', '--config:use this file alone (or ENVGATE_CONFIG)', '--agent-config:use a WebCodex agent.toml alone', '--no-project:ignore the project''s envgate.toml', '--json:print JSON', '-h:display help for command', '--help:display help for command' }
            'envgate profile show:-p' { 'one', 'profiles' }
            'envgate profile show:--profile' { 'one', 'profiles' }
            'envgate profile show:--config' { 'one', 'files' }
            'envgate profile show:--agent-config' { 'one', 'files' }
            'envgate profile show:0' { 'one', 'profiles' }
            'envgate profile:command init' { 'envgate profile init' }
            'envgate profile init:flags' { '-h:display help for command', '--help:display help for command' }
            'envgate profile:command pass' { 'envgate profile pass' }
            'envgate profile pass:flags' { '-p:the profile (or ENVGATE_PROFILE)', '--profile:the profile (or ENVGATE_PROFILE)', '--config:use this file alone (or ENVGATE_CONFIG)', '--agent-config:use a WebCodex agent.toml alone', '--no-project:ignore the project''s envgate.toml', '-h:display help for command', '--help:display help for command' }
            'envgate profile pass:-p' { 'one', 'profiles' }
            'envgate profile pass:--profile' { 'one', 'profiles' }
            'envgate profile pass:--config' { 'one', 'files' }
            'envgate profile pass:--agent-config' { 'one', 'files' }
            'envgate profile pass:rest' { 'many', 'variables' }
            'envgate profile:command trust' { 'envgate profile trust' }
            'envgate profile trust:flags' { '-y:do not ask', '--yes:do not ask', '-h:display help for command', '--help:display help for command' }
            'envgate profile:command untrust' { 'envgate profile untrust' }
            'envgate profile untrust:flags' { '-h:display help for command', '--help:display help for command' }
            'envgate profile:command refresh' { 'envgate profile refresh' }
            'envgate profile refresh:flags' { '-p:the profile (or ENVGATE_PROFILE)', '--profile:the profile (or ENVGATE_PROFILE)', '--config:use this file alone (or ENVGATE_CONFIG)', '--agent-config:use a WebCodex agent.toml alone', '--no-project:ignore the project''s envgate.toml', '-h:display help for command', '--help:display help for command' }
            'envgate profile refresh:-p' { 'one', 'profiles' }
            'envgate profile refresh:--profile' { 'one', 'profiles' }
            'envgate profile refresh:--config' { 'one', 'files' }
            'envgate profile refresh:--agent-config' { 'one', 'files' }
            'envgate profile:command reset' { 'envgate profile reset' }
            'envgate profile reset:flags' { '-h:display help for command', '--help:display help for command' }
            'envgate profile reset:0' { 'one', 'profiles' }
            'envgate profile:command help' { 'envgate profile help' }
            'envgate profile help:0' { 'one', 'words', 'list', 'show', 'init', 'pass', 'trust', 'untrust', 'refresh', 'reset' }
            'envgate:command scan' { 'envgate scan' }
            'envgate scan:flags' { '-p:the profile (or ENVGATE_PROFILE)', '--profile:the profile (or ENVGATE_PROFILE)', '--config:use this file alone (or ENVGATE_CONFIG)', '--agent-config:use a WebCodex agent.toml alone', '--no-project:ignore the project''s envgate.toml', '--agent:treat the command as this agent', '--pass:keep these names or globs', '--drop:withhold these names or globs', '--set:set a variable', '--agent-key:the agent''s own sign-in', '--home:the child''s home', '--grant:lend a sign-in without its token: github, npm, ssh or sign', '--mask:take secrets out of what the model is sent', '--no-mask:send the model''s requests unmasked', '--scan:scan each shell command with Tirith before it runs', '--allow-host:let it reach only these hosts, or a set such as @npm', '--allow-port:a loopback port outside that it can still reach', '--publish:a port of its own that loopback outside can reach', '--browser:give the agent a browser through the gate', '--guard:your own home, with no credential in sight (Linux)', '--no-guard:turn the guard off', '--json:print JSON', '--hook:read and answer as this agent''s hook', '-h:display help for command', '--help:display help for command' }
            'envgate scan:-p' { 'one', 'profiles' }
            'envgate scan:--profile' { 'one', 'profiles' }
            'envgate scan:--config' { 'one', 'files' }
            'envgate scan:--agent-config' { 'one', 'files' }
            'envgate scan:--agent' { 'one', 'words', 'claude', 'claude-acp', 'codex', 'gemini', 'opencode', 'qwen', 'copilot', 'kimi', 'hermes', 'aider', 'cursor', 'amp', 'codex-acp', 'pi', 'continue', 'cline', 'droid', 'auggie', 'crush', 'goose', 'kiro', 'openhands', 'vibe' }
            'envgate scan:--pass' { 'one', 'variables' }
            'envgate scan:--drop' { 'one', 'variables' }
            'envgate scan:--set' { 'one', 'text' }
            'envgate scan:--agent-key' { 'one', 'words', 'pass', 'broker', 'drop' }
            'envgate scan:--home' { 'one', 'words', 'real', 'disposable', 'persistent' }
            'envgate scan:--grant' { 'one', 'grants' }
            'envgate scan:--allow-host' { 'one', 'text' }
            'envgate scan:--allow-port' { 'one', 'text' }
            'envgate scan:--publish' { 'one', 'text' }
            'envgate scan:--hook' { 'one', 'words', 'claude', 'claude-acp', 'codex', 'gemini', 'opencode', 'qwen', 'copilot', 'kimi', 'hermes', 'aider', 'cursor', 'amp', 'codex-acp', 'pi', 'continue', 'cline', 'droid', 'auggie', 'crush', 'goose', 'kiro', 'openhands', 'vibe' }
            'envgate:command audit' { 'envgate audit' }
            'envgate audit:flags' { '-h:display help for command', '--help:display help for command' }
            'envgate audit:commands' { 'show:list the records, newest last', 'verify:check the whole chain', 'archive:set the log aside and start a new one', 'help:display help for command' }
            'envgate audit:command show' { 'envgate audit show' }
            'envgate audit show:flags' { '--json:print JSON', '--details:every record of each launch', '--launch:only this launch', '--agent:only this agent''s launches', '--variable:only launches that passed, brokered or withheld it', '--since:from a date, or an age such as 2h or 7d', '--until:up to a date or an age', '--last:only this many of the newest', '-h:display help for command', '--help:display help for command' }
            'envgate audit show:--launch' { 'one', 'text' }
            'envgate audit show:--agent' { 'one', 'words', 'claude', 'claude-acp', 'codex', 'gemini', 'opencode', 'qwen', 'copilot', 'kimi', 'hermes', 'aider', 'cursor', 'amp', 'codex-acp', 'pi', 'continue', 'cline', 'droid', 'auggie', 'crush', 'goose', 'kiro', 'openhands', 'vibe' }
            'envgate audit show:--variable' { 'one', 'variables' }
            'envgate audit show:--since' { 'one', 'text' }
            'envgate audit show:--until' { 'one', 'text' }
            'envgate audit show:--last' { 'one', 'text' }
            'envgate audit:command verify' { 'envgate audit verify' }
            'envgate audit verify:flags' { '--json:print JSON', '-h:display help for command', '--help:display help for command' }
            'envgate audit:command archive' { 'envgate audit archive' }
            'envgate audit archive:flags' { '-h:display help for command', '--help:display help for command' }
            'envgate audit:command help' { 'envgate audit help' }
            'envgate audit help:0' { 'one', 'words', 'show', 'verify', 'archive' }
            'envgate:command completion' { 'envgate completion' }
            'envgate completion:flags' { '-h:display help for command', '--help:display help for command' }
            'envgate completion:0' { 'one', 'words', 'bash', 'zsh', 'fish', 'powershell' }
            'envgate:command help' { 'envgate help' }
            'envgate help:0' { 'one', 'words', 'run', 'setup', 'allow', 'keep', 'leaks', 'explain', 'doctor', 'profile', 'scan', 'audit', 'completion' }
        }
    }

    # Completes the command line that starts at this offset as if it stood alone.
    function Complete-From([int] $offset) {
        $rest = $line.Substring($offset)
        [System.Management.Automation.CommandCompletion]::CompleteInput($rest, $rest.Length, $null).CompletionMatches
    }

    # Only the text of what was typed is read, never its value.
    $line = (' ' * $commandAst.Extent.StartOffset + $commandAst.Extent.Text).PadRight($cursor).Substring(0, $cursor)
    $extents = @($commandAst.CommandElements.Extent | Where-Object { $_.StartOffset -lt $cursor })
    $start = if ($extents[-1].EndOffset -ge $cursor) { $extents[-1].StartOffset } else { $cursor }
    $current = $line.Substring($start)
    # A list that ends in a comma is not parsed as one element.
    if ($current -eq '' -and $line.EndsWith(',')) {
        $start = $extents[-1].StartOffset
        $current = $line.Substring($start)
    }
    $at, $operands, $owed, $prefix, $takes = 'envgate', 0, $false, '', $null

    foreach ($extent in $extents | Select-Object -Skip 1 | Where-Object { $_.StartOffset -lt $start }) {
        $word = $extent.Text.Trim('"', "'")
        if ($owed) {
            $owed = $false
            if ($takes[0] -ne 'many') { $takes = $null }
        } elseif ($word -eq '--') {
            return Complete-From $extent.EndOffset
        } elseif ($word -like '-*') {
            $takes = Find-Row "${at}:$word"
            $owed = [bool] $takes
        } elseif ($takes) {
            continue
        } elseif ($found = Find-Row "${at}:command $word") {
            $at = $found
        } elseif (($found = Find-Row "${at}:rest") -and $found[1] -eq 'command') {
            return Complete-From $extent.StartOffset
        } else {
            $operands++
        }
    }

    $offers = @()
    if ($owed -or ($takes -and $current -notlike '-*')) {
        $found = $takes
    } elseif ($current -match '^(--[^=]+)=') {
        $prefix = $Matches[0]
        $found = Find-Row "${at}:$($Matches[1])"
    } else {
        $found = $null
        if ($current -notlike '-*') {
            $offers = Find-Row "${at}:commands"
            $found = Find-Row "${at}:$operands"
            if (-not $found) { $found = Find-Row "${at}:rest" }
        }
        if (-not $found -and -not $offers) { $offers = Find-Row "${at}:flags" }
    }

    $kind = if ($found) { $found[1] }
    # With no answer, PowerShell completes files itself.
    if ($kind -eq 'files' -or ($kind -eq 'allowable' -and $current -match '^[/.~]')) { return }
    if ($kind -eq 'command') { return Complete-From $start }
    if ($kind -eq 'words') { $offers = $found | Select-Object -Skip 2 }
    if ($kind -eq 'variables' -and $current -match '^.*,') { $prefix = $Matches[0] }
    if ($kind -in 'profiles', 'variables', 'grants', 'allowable' -and (Get-Command envgate -ErrorAction Ignore)) {
        # PowerShell would take a bare @npm for a variable.
        $offers = envgate __names $kind 2>$null | Where-Object { $_ -notlike '@*' }
    }

    $kept = if ($current.EndsWith($replaced)) { $current.Length - $replaced.Length } else { 0 }
    foreach ($offer in $offers) {
        $name, $description = $offer -split ':', 2
        if (-not $description) { $description = $name }
        if ("$prefix$name".StartsWith($current.TrimStart('"', "'"), [StringComparison]::OrdinalIgnoreCase)) {
            $text = "$prefix$name".Substring($kept)
            [System.Management.Automation.CompletionResult]::new($text, $name, 'ParameterValue', $description)
        }
    }
}
