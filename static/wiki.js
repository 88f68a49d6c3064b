"use strict";
// A wiki's reader, graph and editor. They also work without this.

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

addEventListener("hashchange", openPartOfHeading);

document.addEventListener("htmx:load", ({ target }) => {
  const tree = target.querySelector(".tree");
  const current = tree?.querySelector("[aria-current]");
  if (current) tree.scrollTop = current.offsetTop - tree.clientHeight / 3;
  const map = target.querySelector(".map .scroll");
  if (map) map.scrollLeft = (map.scrollWidth - map.clientWidth) / 2;
  if (target.querySelector("[data-unsaved]")) scrollTo(0, 0); // to the reason
  openPartOfHeading();
});

addEventListener("beforeunload", (event) => {
  const text = document.querySelector(".page-editor textarea");
  if (text && (text.value !== text.defaultValue || "unsaved" in text.dataset)) event.preventDefault();
});
