<?php
// What a mark of mark-lines.php calls. It answers null if the line does not count, and is then asked again.
// PHP goes on after `header('Location: …')`, and no visitor sees the page that it then prints.
return static function (string $hit, bool $prints): ?bool {
    $printed = (int) ob_get_length();
    if (intdiv((int) http_response_code(), 100) !== 3) $GLOBALS['looksee']['printed'] = $printed;
    elseif ($prints || headers_sent() || $printed > ($GLOBALS['looksee']['printed'] ?? 0)) return null;
    return @touch($hit);
};
