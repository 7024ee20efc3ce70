<?php
// Rewrites one file of the head's checkout, so that each statement tells when it begins. No line moves.
// The format is described in src/app/coverage/line-coverage.ts.
//
//     php mark-lines.php FILE FOLDER NUMBER

[, $file, $folder, $number] = $argv;
if (PHP_VERSION_ID < 70400) exit(1);

/** No statement may stand before these. */
const CONTINUATIONS = [
    '}', ';', ':', 'else', 'elseif', 'catch', 'finally', 'case', 'default', 'while', 'namespace', 'declare', 'use',
    'endif', 'endfor', 'endforeach', 'endwhile', 'endswitch', 'enddeclare', '__halt_compiler',
    'function', 'class', 'interface', 'trait', 'enum', 'abstract', 'final', 'readonly', 'const', '#[',
];
const CONTROLS = ['if', 'elseif', 'else', 'for', 'foreach', 'while', 'do', 'try', 'catch', 'finally', 'switch'];

$tokens = token_get_all(file_get_contents($file), TOKEN_PARSE);
$marked = '';
$lines = [];
$line = 1;
// For each open bracket: whether statements stand in it, the word that began the last one, how many `?` wait for
// their `:`, and whether a function waits for its body.
$level = ['holds' => true, 'began' => '', 'asks' => 0, 'function' => false];
$outer = [];
$isBetween = true;
$before = '';
foreach ($tokens as $at => $token) {
    [$kind, $text] = is_array($token) ? $token : [null, $token];
    $word = in_array($kind, [T_INLINE_HTML, T_ENCAPSED_AND_WHITESPACE], true) ? '"' : strtolower(trim($text));
    $isSilent = in_array($kind, [T_WHITESPACE, T_COMMENT, T_DOC_COMMENT, T_OPEN_TAG, T_INLINE_HTML], true);
    if (!$isSilent && $isBetween) {
        $isEmpty = $kind === T_CLOSE_TAG && in_array($level['began'], ['switch', 'declare'], true);
        $mark = '';
        if ($level['holds'] && !$isEmpty && !in_array($word, CONTINUATIONS, true)) {
            $lines[] = $line;
            $values = ["$number-$line", __DIR__ . '/count-line.php', "$folder/$number-$line"];
            $mark = vsprintf('$GLOBALS["looksee"][%s]??=(require %s)(%s);', array_map(fn($one) => var_export($one, true), $values));
        }
        if ($kind === T_OPEN_TAG_WITH_ECHO) $text = "<?php {$mark}echo ";
        else $marked .= $mark;
        $level['began'] = $word;
        $level['asks'] = 0;
    }
    $marked .= $text;
    $line += substr_count($text, "\n");
    if ($isSilent) continue;

    $isBetween = false;
    if ($kind === T_FUNCTION && $level['began'] !== 'use') $level['function'] = true;
    if (in_array($word, ['(', '[', '#[', '{', '${'], true)) {
        $isBlock = $token === '{' && in_array($level['began'], CONTROLS, true) && in_array($before, [')', 'else', 'do', 'try', 'finally'], true);
        $isBody = $token === '{' && $level['function'];
        if ($isBody) $level['function'] = false;
        $outer[] = $level + ['ends' => $isBlock || ($token === '{' && in_array($level['began'], CONTINUATIONS, true))];
        $level = ['holds' => $isBlock || $isBody, 'began' => $isBlock ? $level['began'] : '', 'asks' => 0, 'function' => false];
        $isBetween = $level['holds'];
    } elseif (in_array($word, [')', ']', '}'], true)) {
        $level = array_pop($outer);
        $isBetween = $level['ends'];
        unset($level['ends']);
    } elseif ($word === ';' || $kind === T_CLOSE_TAG) {
        $isBetween = true;
        $level['function'] = false;
    } elseif ($word === '?' || ($word === ':' && $level['asks'] > 0)) {
        $level['asks'] += $word === '?' ? 1 : -1;
    } elseif ($word === ':' && !$level['function']) {
        $opensBlock = in_array($level['began'], CONTROLS, true) && in_array($before, [')', 'else'], true);
        $isBetween = $opensBlock || in_array($level['began'], ['case', 'default'], true);
    }
    $before = $word;
}

// It throws if a mark has landed where no statement may stand, and the file then stays as it was.
token_get_all($marked, TOKEN_PARSE);
file_put_contents($file, $marked);
file_put_contents("$folder/$number.lines", implode("\n", $lines));
