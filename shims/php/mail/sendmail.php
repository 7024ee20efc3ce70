<?php
// Takes sendmail's place for PHP's mail(), and hands the message to the side's mailbox.
$message = preg_replace(['/\r?\n/', '/^\./m'], ["\r\n", '..'], stream_get_contents(STDIN));
$mailbox = fsockopen('127.0.0.1', (int) getenv('LOOKSEE_MAIL_PORT')) or exit(1);
foreach (['HELO app', 'MAIL FROM:<app@example.com>', 'RCPT TO:<box@example.com>', 'DATA', "$message\r\n."] as $words) {
    fgets($mailbox);
    fwrite($mailbox, "$words\r\n");
}
exit(substr((string) fgets($mailbox), 0, 3) === '250' ? 0 : 1);
