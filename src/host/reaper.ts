// Ends a command's processes after Looksee has died. The watcher in supervised.ts turns into this program.
import { endFamily } from './process-family.ts';

const [group, since, mark = ''] = process.argv.slice(2);
await endFamily({ group: Number(group), since: Number(since), mark }, process.pid);
