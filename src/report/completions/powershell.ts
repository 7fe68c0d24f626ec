import { powershellWord } from "../../base/quote";
import { HEADER, type Row } from "./table";

const branch = ([key, values]: Row): string =>
  `            ${powershellWord(key)} { ${values.map(powershellWord).join(", ")} }`;

export const powershell = (rows: readonly Row[]): string => `${HEADER}

Register-ArgumentCompleter -Native -CommandName envgate -ScriptBlock {
    param($replaced, $commandAst, $cursor)
    Set-StrictMode -Off

    function Find-Row([string] $key) {
        switch -Exact -CaseSensitive ($key) {
${rows.map(branch).join("\n")}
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
            $takes = Find-Row "\${at}:$word"
            $owed = [bool] $takes
        } elseif ($takes) {
            continue
        } elseif ($found = Find-Row "\${at}:command $word") {
            $at = $found
        } elseif (($found = Find-Row "\${at}:rest") -and $found[1] -eq 'command') {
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
        $found = Find-Row "\${at}:$($Matches[1])"
    } else {
        $found = $null
        if ($current -notlike '-*') {
            $offers = Find-Row "\${at}:commands"
            $found = Find-Row "\${at}:$operands"
            if (-not $found) { $found = Find-Row "\${at}:rest" }
        }
        if (-not $found -and -not $offers) { $offers = Find-Row "\${at}:flags" }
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
`;
