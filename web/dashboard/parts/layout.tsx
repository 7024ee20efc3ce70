import type { ComponentChildren } from 'preact';
import { useEffect, useId } from 'preact/hooks';
import { number } from './format.ts';
import { Icon, type IconName } from './icon.tsx';

type Children = { children?: ComponentChildren };

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Looksee`;
  }, [title]);
}

export function PageHead({ title, about, children }: { title: string; about: string } & Children) {
  useTitle(title);
  return (
    <div class="page-head">
      <div>
        <h1>{title}</h1>
        <p class="soft">{about}</p>
      </div>
      {children}
    </div>
  );
}

interface SectionProps extends Children {
  id: string;
  title: string;
  count?: number;
  aside?: ComponentChildren;
}

export function Section({ id, title, count, aside, children }: SectionProps) {
  const heading = useId();
  return (
    <section id={id} aria-labelledby={heading}>
      <div class="section-head">
        <h2 id={heading}>
          {title} {count !== undefined && <span class="count">{number(count)}</span>}
        </h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string } & Children) {
  return (
    <div class="card empty">
      <Icon name={icon} />
      <p class="empty-title">{title}</p>
      {children}
    </div>
  );
}

/** Names and values. Those without a value are left out. */
export function Facts({ facts }: { facts: [name: string, value: ComponentChildren][] }) {
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** What scrolls must be within the keyboard's reach. */
export function Scroller({ label, children }: { label: string } & Children) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    // biome-ignore lint/a11y/useSemanticElements: it groups no fields
    <div class="scroller" role="group" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}

export function Table({ label, columns, children }: { label: string; columns: string[] } & Children) {
  return (
    <Scroller label={label}>
      <table>
        <thead>
          <tr>
            {columns.map((name) => (
              <th scope="col">{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </Scroller>
  );
}
