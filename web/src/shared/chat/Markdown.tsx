import "./markdown.css";
import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import gfm from "remark-gfm";

function Link({ href, children }: { href?: string; children?: ReactNode }) {
  if (!href) return children;
  return (
    <a href={href} target="_blank" rel="noopener noreferrer nofollow">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  a: Link,
  img: ({ src, alt }) => <Link href={src}>{`Picture: ${alt || "no description"}`}</Link>,
  h1: "h3",
  h2: "h3",
};

/** Renders untrusted Markdown. HTML stays text and an image becomes a link, so that nothing is loaded. */
export const Markdown = memo(({ children }: { children: string }) => (
  <div className="markdown">
    <ReactMarkdown remarkPlugins={[gfm]} components={COMPONENTS}>
      {children}
    </ReactMarkdown>
  </div>
));
