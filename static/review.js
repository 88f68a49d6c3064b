"use strict";
// The review page by keyboard. A key presses the control that has it as its data-key.

const review = { busy: false, moves: 0, selected: new Set(), scrolled: 0, backwards: false };

const queueList = () => document.querySelector(".queue ul");
const boxes = () => [...document.querySelectorAll(".queue li input")];

function showSelection() {
  const ticked = boxes().filter((box) => box.checked);
  review.selected = new Set(ticked.map((box) => box.value));
  for (const count of document.querySelectorAll("[data-selected]")) count.textContent = ticked.length;
  const all = document.querySelector("[data-select-all]");
  if (all) all.checked = ticked.length === boxes().length;
}

function move() {
  const links = [...document.querySelectorAll(".queue li a")];
  const at = links.findIndex((link) => link.hasAttribute("aria-current"));
  const wanted = at + review.moves;
  const otherPage = document.querySelector(`.queue a[rel=${wanted < 0 ? "prev" : "next"}]`);
  const link = links[wanted] ?? otherPage ?? links.at(wanted < 0 ? 0 : -1);
  review.backwards = link === otherPage && wanted < 0;
  review.moves = 0;
  if (link && link !== links[at]) link.click();
}

function whileTyping(event) {
  const { form } = event.target;
  if (event.key === "Escape") {
    event.preventDefault();
    event.target.blur();
    const open = event.target.closest(".revealed.open");
    if (open) document.querySelector(`[data-reveal="${open.id}"]`).click();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    form?.requestSubmit();
  }
}

function pressKey(key) {
  if (key === "x") return document.querySelector(".queue li:has([aria-current]) input")?.click();
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!control || (control.form?.id === "bulk" && key !== "*" && !review.selected.size)) return;
  if (control.matches("input[name=note]")) control.focus();
  else if (control.matches("[aria-expanded=true]")) focusInside(control.dataset.reveal);
  else control.click();
}

document.addEventListener("keydown", (event) => {
  if (!document.getElementById("review") || event.isComposing) return;
  if (event.target.matches("textarea, select, input:not([type=checkbox])")) return whileTyping(event);
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.key === "j" || event.key === "k") {
    review.moves += event.key === "j" ? 1 : -1;
    if (!review.busy) move();
  } else if (event.key.length === 1 && event.key !== " ") {
    event.preventDefault();
    // Neither a held key nor one pressed ahead may decide a proposal that has not been shown.
    if (!review.busy && !event.repeat) pressKey(event.key);
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-select-all]")) for (const box of boxes()) box.checked = target.checked;
  if (target.closest(".queue")) showSelection();
});

document.addEventListener("htmx:beforeRequest", () => {
  review.busy = Boolean(document.getElementById("review"));
  review.scrolled = queueList()?.scrollTop ?? 0;
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (!detail.successful) Object.assign(review, { busy: false, moves: 0 });
});

// Someone else decided or edited it first: show how it stands now, unless a draft would be lost.
document.addEventListener("htmx:responseError", async ({ detail }) => {
  if (detail.xhr.status !== 409 || !document.getElementById("review")) return;
  if (document.querySelector(".proposal .revealed.open")) return;
  const shown = document.querySelector("[data-proposal]")?.dataset.proposal;
  const path = location.pathname.replace(/review.*/, shown ? `review/${shown}` : "review");
  await htmx.ajax("GET", path + location.search, { target: "body", swap: "innerHTML show:none" });
  toast(JSON.parse(detail.xhr.responseText).error.message, "bad");
});

function showQueue() {
  review.busy = false;
  const list = queueList();
  if (!list) return void (review.moves = 0);
  for (const box of boxes()) box.checked = review.selected.has(box.value);
  showSelection();
  const row = list.querySelector("li:has([aria-current])");
  // The list alone scrolls, so that the proposal stays where the eye is.
  const lowest = row ? row.offsetTop + row.offsetHeight - list.clientHeight : 0;
  list.scrollTop = Math.max(Math.min(review.scrolled, row?.offsetTop ?? 0), lowest);
  if (review.backwards) review.moves += list.children.length - 1;
  review.backwards = false;
  if (review.moves) move();
}

document.addEventListener("htmx:afterSettle", showQueue);
showQueue();
