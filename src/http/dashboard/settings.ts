import { loadProject } from '../../config/load-project.ts';
import { bootstrapTurnedOffBy, readUserSettings, userSettingsFile } from '../../config/user-settings.ts';
import type { Config } from '../../core/config.ts';
import type { Context } from '../../core/context.ts';
import { swallow } from '../../host/debug-log.ts';

interface SettingSwitch {
  on: boolean;
  /** What decides in its place for this project, and how. */
  overridden?: { by: string; on: boolean };
}

export interface DashboardSettings {
  file: string;
  visualVerification: SettingSwitch;
  runbookBootstrap: SettingSwitch;
}

export async function readSettings(context: Context): Promise<DashboardSettings> {
  const file = userSettingsFile(context.env);
  const { visualVerification = false, runbookBootstrap = true } = await readUserSettings(context.env);
  // The switches are the user's, and work whatever state the project is in.
  const config: Config = (await loadProject(context, undefined, { optional: true }).catch(swallow))?.config ?? {};
  const byProject = (on?: boolean) => (on === undefined ? undefined : { by: "the project's configuration", on });
  const offBy = await bootstrapTurnedOffBy(config, context.env);
  return {
    file,
    visualVerification: { on: visualVerification, overridden: byProject(config.visualVerification) },
    runbookBootstrap: {
      on: runbookBootstrap,
      overridden: offBy && offBy !== file ? { by: offBy, on: false } : byProject(config.runbookBootstrap),
    },
  };
}
