import type { ComponentChildren } from 'preact';

interface PictureProps {
  address: string;
  name: string;
  about: string;
  children?: ComponentChildren;
}

/** A captured screen, which opens at its full size. */
export function Picture({ address, name, about, children }: PictureProps) {
  return (
    <figure class="card picture">
      <a href={address} target="_blank" rel="noreferrer">
        <img src={address} alt={`The screen of ${name}, ${about}`} loading="lazy" />
      </a>
      <figcaption>
        <p>
          <strong>{name}</strong> <span class="soft">{about}</span>
        </p>
        <p class="labels">{children}</p>
      </figcaption>
    </figure>
  );
}
