"use strict";
// The offers page by keyboard. The server sends the list anew after each answer.

const offers = { at: 0, id: "", busy: false, chosen: new Set() };

const offerRows = () => [...document.querySelectorAll("[data-offer]")];
const offerBoxes = () => offerRows().map((row) => row.querySelector("[type=checkbox]"));

function showChosen() {
  const ticked = offerBoxes().filter((box) => box.checked).map((box) => box.value);
  offers.chosen = new Set(ticked);
  const beyond = document.querySelector("[data-choose-all]:checked")?.value.split(" ") ?? [];
  const { size } = new Set([...ticked, ...beyond]);
  for (const count of document.querySelectorAll("[data-chosen]")) count.textContent = size;
  const page = document.querySelector("[data-choose-page]");
  if (page) page.checked = ticked.length === offerRows().length;
}

function showOffer(at, focus = true) {
  const rows = offerRows();
  offers.at = Math.max(0, Math.min(at, rows.length - 1));
  const current = rows[offers.at];
  offers.id = current?.dataset.offer;
  for (const row of rows) {
    row.ariaCurrent = row === current ? "true" : null;
    row.querySelector("[data-row-key=s]").classList.toggle("primary", row === current);
  }
  if (!focus) return;
  current?.focus({ preventScroll: true });
  current?.scrollIntoView({ block: "nearest" });
}

function moveOffer(step) {
  const otherPage = document.querySelector(`.offers a[rel=${step < 0 ? "prev" : "next"}]`);
  if (offerRows()[offers.at + step] || !otherPage) return showOffer(offers.at + step);
  otherPage.click();
  if (step < 0) offers.at = Infinity;
}

function pressOfferKey(key) {
  const row = offerRows()[offers.at];
  if (key === "j" || key === "k") return moveOffer(key === "j" ? 1 : -1);
  if (key === "v") return row?.querySelector("[type=checkbox]").click();
  if ("SX".includes(key) && !offers.chosen.size) return;
  const name = CSS.escape(key);
  (row?.querySelector(`[data-row-key="${name}"]`) ?? document.querySelector(`[data-key="${name}"]`))?.click();
}

document.addEventListener("keydown", (event) => {
  if (!document.getElementById("offers") || event.target.matches("select")) return;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.key.length !== 1 || !"jkvsxSX*?".includes(event.key)) return;
  event.preventDefault();
  // Neither a held key nor one pressed ahead may share a memory that has not been shown.
  if (!offers.busy && (!event.repeat || "jk".includes(event.key))) pressOfferKey(event.key);
});

document.addEventListener("click", ({ target }) => {
  const row = target.closest("[data-offer]");
  if (row) showOffer(offerRows().indexOf(row), false);
});

document.addEventListener("change", ({ target }) => {
  if (!target.closest(".offers")) return;
  if (target.matches("[data-choose-page], [data-choose-all]")) {
    for (const box of offerBoxes()) box.checked = target.checked;
  }
  const all = document.querySelector("[data-choose-all]");
  if (all && !target.checked) all.checked = false;
  showChosen();
});

document.addEventListener("htmx:beforeRequest", ({ detail }) => {
  offers.busy = true;
  if (detail.requestConfig.verb === "get") return void Object.assign(offers, { at: 0, id: "" });
  // By id, as an extraction may add newer offers above it meanwhile.
  const row = detail.elt.closest("[data-offer]");
  if (row) offers.id = (row.nextElementSibling ?? row.previousElementSibling)?.dataset.offer;
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (!detail.successful) offers.busy = false;
});

document.addEventListener("htmx:afterSettle", () => {
  offers.busy = false;
  for (const box of offerBoxes()) box.checked = offers.chosen.has(box.value);
  showChosen();
  const kept = offerRows().findIndex((row) => row.dataset.offer === offers.id);
  showOffer(kept < 0 ? offers.at : kept);
});

showChosen();
showOffer(0, false);
