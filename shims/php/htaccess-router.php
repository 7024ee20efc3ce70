<?php
// A router for PHP's own server that follows the rewrite rules of the document root's .htaccess.
// Of their conditions it knows those about files and folders. A rule with any other, or a redirect, is passed over.

$looksee_script = (static function (): ?string {
    $root = $_SERVER['DOCUMENT_ROOT'];
    $path = ltrim(rawurldecode(explode('?', $_SERVER['REQUEST_URI'], 2)[0]), '/');
    $holds = true;
    foreach (file("$root/.htaccess") as $line) {
        [$directive, $first, $second, $flags] = array_pad(preg_split('/\s+/', trim($line)), 4, '');
        if (strcasecmp($directive, 'RewriteCond') === 0) {
            $suffix = preg_match('/^%\{(?:REQUEST|SCRIPT)_FILENAME\}(.*)/', $first, $found) ? stripslashes($found[1]) : null;
            $test = ['-f' => 'is_file', '-s' => 'is_file', '-d' => 'is_dir', '-l' => 'is_link'][ltrim($second, '!')] ?? null;
            $holds = $holds && $suffix !== null && $test && $test("$root/$path$suffix") !== ($second[0] === '!');
        }
        if (strcasecmp($directive, 'RewriteRule') !== 0) continue;
        $applies = $holds && !preg_match('/[\[,]R\b/i', $flags) && @preg_match("\x01$first\x01" . (stripos($flags, 'NC') ? 'i' : ''), $path, $groups);
        $holds = true;
        if (!$applies) continue;
        if ($second === '-') continue;

        $filled = static fn (string $text, callable $spell) =>
            preg_replace_callback('/\$(\d)/', static fn ($group) => $spell($groups[$group[1]] ?? ''), $text);
        [$target, $query] = array_pad(explode('?', $second, 2), 2, null);
        if (!preg_match('~^(.*?\.php)(/.*)?$~', $filled($target, 'strval'), $parts)) continue;
        $script = realpath("$root/$parts[1]");
        if (!$script || strpos($script, realpath($root) . DIRECTORY_SEPARATOR) !== 0) continue;

        if ($query !== null) {
            $kept = stripos($flags, 'QSA') ? ($_SERVER['QUERY_STRING'] ?? '') : '';
            $_SERVER['QUERY_STRING'] = trim($filled($query, 'rawurlencode') . "&$kept", '&');
            parse_str($_SERVER['QUERY_STRING'], $_GET);
            $_REQUEST = $_POST + $_GET;
        }
        $_SERVER['SCRIPT_FILENAME'] = $script;
        $_SERVER['SCRIPT_NAME'] = $_SERVER['PHP_SELF'] = '/' . ltrim($parts[1], '/');
        if (isset($parts[2])) $_SERVER['PATH_INFO'] = $parts[2];
        return $script;
    }
    return null;
})();

if ($looksee_script === null) return false;
chdir(dirname($looksee_script));
require $looksee_script;
