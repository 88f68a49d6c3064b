"use strict";
// A wiki's reader, graph and editor, and a code graph's files. They also work without this.

// A long page comes in parts, and the server does not see which heading an address ends in.
function openPartOfHeading() {
  const address = new URL(location);
  if (!document.querySelector("[data-parts]") || !address.hash.startsWith("#h-")) return;
  const id = decodeURIComponent(address.hash.slice(1));
  if (document.getElementById(id) || address.searchParams.get("section") === id.slice(2)) return;
  address.searchParams.set("section", id.slice(2));
  address.searchParams.delete("part");
  location.replace(address);
}

// The same for a long source file, and its lines.
function openPartOfLine() {
  const address = new URL(location);
  const [id, line] = address.hash.match(/(?<=^#)L(\d{1,9})$/) ?? [];
  if (!id || !document.querySelector("[data-lines]") || document.getElementById(id)) return;
  if (address.searchParams.get("line") === line) return;
  address.searchParams.set("line", line);
  location.replace(address);
}

addEventListener("hashchange", openPartOfHeading);
addEventListener("hashchange", openPartOfLine);

document.addEventListener("htmx:load", ({ target }) => {
  const tree = target.querySelector(".tree");
  const current = tree?.querySelector("[aria-current]");
  if (current) tree.scrollTop = current.offsetTop - tree.clientHeight / 3;
  const map = target.querySelector(".map .scroll");
  if (map) map.scrollLeft = (map.scrollWidth - map.clientWidth) / 2;
  const impact = target.querySelector("#impact .scroll");
  if (impact?.clientWidth < 520) impact.scrollLeft = 200; // on a phone, to the direct callers
  if (target.querySelector("[data-unsaved]")) scrollTo(0, 0); // to the reason
  openPartOfHeading();
  openPartOfLine();
});

addEventListener("beforeunload", (event) => {
  const text = document.querySelector(".page-editor textarea");
  if (text && (text.value !== text.defaultValue || "unsaved" in text.dataset)) event.preventDefault();
});
