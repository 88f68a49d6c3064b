"use strict";
// Shows a refusal of a source's form under the field that it is about. It listens on the
// document, as saving replaces the form.

document.addEventListener("htmx:beforeRequest", ({ target }) => {
  target.querySelector("#fault")?.remove();
  const field = target.querySelector("[aria-describedby=fault]");
  field?.removeAttribute("aria-invalid");
  field?.removeAttribute("aria-describedby");
});

function showAtField(event) {
  const { target, detail } = event;
  if (!detail.xhr.getResponseHeader("Content-Type")?.includes("json")) return;
  const { error } = JSON.parse(detail.xhr.responseText);
  const field = target.elements?.namedItem(error.field ?? "");
  if (!field?.type || field.type === "hidden") return;
  event.stopPropagation(); // or it would be a toast too
  const fault = Object.assign(document.createElement("span"), {
    id: "fault",
    className: "hint small minus",
    role: "alert",
    textContent: error.message,
  });
  (field.closest(".fields") ?? field).after(fault); // so that fields side by side stay level
  field.setAttribute("aria-invalid", "true");
  field.setAttribute("aria-describedby", "fault");
  field.closest("details")?.setAttribute("open", "");
  field.focus();
}

document.addEventListener("htmx:responseError", showAtField, { capture: true });
