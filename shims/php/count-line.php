<?php
// What a mark of mark-lines.php calls, once in a request.
// PHP goes on after `header('Location: …')`. If it then prints a page, no visitor sees what those lines did.
return static function (string $hit): bool {
    if (intdiv((int) http_response_code(), 100) !== 3) {
        $GLOBALS['looksee']['printed'] = (int) ob_get_length();
        return @touch($hit);
    }
    register_shutdown_function(static function () use ($hit): void {
        if (!headers_sent() && (int) ob_get_length() <= ($GLOBALS['looksee']['printed'] ?? 0)) @touch($hit);
    });
    return true;
};
