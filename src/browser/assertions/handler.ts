import type { AssertionOf, AssertionType } from '../../core/assertions.ts';
import type { Observation } from '../failure.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import type { MessageKind } from '../inpage/inspector/message.ts';

/** What an assertion saw, where that could be a short-lived message. */
export interface SeenText {
  kind: MessageKind;
  text: string;
}

/** Takes one look. The judge decides how often to look, and which look counts. */
export type AssertionHandler<Type extends AssertionType> = (
  assertion: AssertionOf<Type>,
  ctx: FlowContext,
) => Promise<Observation<SeenText | undefined>>;
