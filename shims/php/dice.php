<?php
// Gives rand, shuffle and their kin the same numbers on both sides. The format is described in src/app/dice/protocol.ts.

(static function () {
    $folder = getenv('LOOKSEE_DICE');
    if (!$folder || ($_SERVER['REQUEST_METHOD'] ?? '') !== 'GET') return;
    $file = is_file("$folder/pass") ? "$folder/pass" : "$folder/start";
    if (!is_file($file)) return;
    $stem = file_get_contents($file) . '-' . substr(hash('sha256', explode('?', $_SERVER['REQUEST_URI'])[0]), 0, 16);
    for ($count = 0; file_exists("$folder/$stem-$count"); $count++);
    $claim = "$folder/$stem-$count";
    if (!@fopen($claim, 'x')) return;

    $seed = crc32("$stem-$count");
    mt_srand($seed);
    $first = mt_rand();
    mt_srand($seed);
    // PHP does not tell when it throws, so the claim is made first, and given back if nothing was thrown.
    register_shutdown_function(static function () use ($first, $claim) {
        if (mt_rand() === $first && is_file($claim)) unlink($claim);
        mt_srand();
    });
})();
