// Editing a key in place, and a draft's columns.

import { api, fieldsOf, send, t, toast } from "./app.js";

function keyOf(form) {
  const rows = [...form.querySelectorAll("[data-row]")].map((row) => {
    const shared = row.closest("[data-question]")?.querySelector("[data-shared]");
    return { ...(shared && fieldsOf(shared)), ...fieldsOf(row) };
  });
  return rows.filter((row) => Object.values(row).some(Boolean));
}

function columnsOf(form) {
  const chosen = [...form.querySelectorAll("[data-column]")].filter((select) => select.value);
  return Object.fromEntries(chosen.map((select) => [select.dataset.column, select.value]));
}

const mending = document.getElementById("mending");
// A key that came from the upload follows its columns, until someone has edited it.
let isKeyEdited = false;

function draftOf() {
  const encoding = mending.querySelector("[name=encoding]")?.value;
  return { columns: columnsOf(mending), encoding, key: isKeyEdited ? keyOf(mending) : undefined };
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-key], #start")) return;
  event.preventDefault();
  if (form === mending) return send(form, draftOf());
  if (form.id !== "start") return send(form, { key: keyOf(form), old_marks: fieldsOf(form).old_marks });
  if (mending.reportValidity()) send(form, fieldsOf(form), () => api(...mending.dataset.api.split(" "), draftOf()));
}, { capture: true });

document.addEventListener("change", (event) => {
  if (event.target.closest("#key")) isKeyEdited = true;
  if (event.target.closest("#file")) mending.requestSubmit();
});

document.addEventListener("click", ({ target }) => {
  const { add, remove } = target.dataset;
  if (!add && !remove) return;
  isKeyEdited = true;
  if (remove) return target.closest(remove).remove();
  const added = document.getElementById(`new-${add}`).content.firstElementChild.cloneNode(true);
  target.parentElement.before(added);
  added.querySelector("[name]").focus();
});

// A judge's points take the key's place only when a person has read them, and then saves.
document.addEventListener("click", async ({ target }) => {
  const question = target.closest("[data-question]");
  const proposal = question?.querySelector(".proposal");
  if ("adopt" in target.dataset) {
    question.querySelector("[name=reference]").value = proposal.firstChild.textContent;
    proposal.hidden = isKeyEdited = true;
  } else if (target.dataset.propose) {
    target.disabled = true;
    try {
      const [key] = await api("POST", `/api/judges/${encodeURIComponent(target.dataset.propose)}/proposals`, { key: keyOf(question) });
      proposal.firstChild.textContent = key.proposal;
      proposal.hidden = !key.proposal;
      if (!key.proposal) toast(t("judge_no_proposal"));
    } catch (error) {
      toast(error.message);
    }
    target.disabled = false;
  }
});
