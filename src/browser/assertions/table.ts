import type { Assertion, AssertionType } from '../../core/assertions.ts';
import type { FlowContext } from '../flow/flow-context.ts';
import { noAccessibilityViolations } from './accessibility.ts';
import * as elements from './elements.ts';
import type { AssertionHandler } from './handler.ts';
import { fileDownloaded, networkRequestSuccess, noConsoleErrors, noFailedRequests } from './logs.ts';
import { pageLoaded, titleContains, urlContains } from './page.ts';
import { textAbsent, textVisible } from './text.ts';

/**
 * `presence` vouches for what the page shows, and `message` does so for what may come and go. `absence` would hold on
 * an empty page. `audit` is too slow to poll, and runs once at rest.
 */
export type AssertionKind = 'presence' | 'message' | 'absence' | 'audit' | 'other';

const ASSERTIONS: { [Type in AssertionType]: [AssertionHandler<Type>, AssertionKind] } = {
  page_loaded: [pageLoaded, 'other'],
  selector_visible: [elements.selectorVisible, 'message'],
  selector_absent: [elements.selectorAbsent, 'absence'],
  selector_count: [elements.selectorCount, 'presence'],
  selector_enabled: [elements.selectorEnabled, 'presence'],
  selector_disabled: [elements.selectorDisabled, 'presence'],
  selector_checked: [elements.selectorChecked, 'presence'],
  selector_value: [elements.selectorValue, 'presence'],
  selector_attribute: [elements.selectorAttribute, 'presence'],
  text_visible: [textVisible, 'message'],
  text_absent: [textAbsent, 'absence'],
  title_contains: [titleContains, 'presence'],
  url_contains: [urlContains, 'other'],
  no_console_errors: [noConsoleErrors, 'other'],
  network_request_success: [networkRequestSuccess, 'other'],
  no_failed_requests: [noFailedRequests, 'other'],
  no_accessibility_violations: [noAccessibilityViolations, 'audit'],
  file_downloaded: [fileDownloaded, 'other'],
};

export function assertionKind(assertion: Assertion): AssertionKind {
  return assertion.type === 'selector_count' && assertion.count === 0 ? 'absence' : ASSERTIONS[assertion.type][1];
}

export function observeAssertion(assertion: Assertion, ctx: FlowContext): ReturnType<AssertionHandler<AssertionType>> {
  return (ASSERTIONS[assertion.type][0] as AssertionHandler<AssertionType>)(assertion, ctx);
}
