
"use strict";
// This only hides and shows cards. It never makes markup, or a selector, of what they hold.
const bar = document.querySelector("nav");
if (bar) {
  const controls = ["server", "kind", "risk", "text"].map((id) => document.getElementById(id));
  const cards = [...document.querySelectorAll("article")];

  const filter = () => {
    const [server, kind, risk, text] = controls.map((control) => control.value);
    for (const card of cards) {
      card.hidden = !(
        (!server || card.dataset.server === server) &&
        (!kind || card.dataset.kinds.split(" ").includes(kind)) &&
        Number(card.dataset.risk) >= Number(risk) &&
        (!text || card.textContent.toLowerCase().includes(text.toLowerCase()))
      );
    }
    for (const section of document.querySelectorAll("main section")) {
      section.hidden = !section.querySelector("article:not([hidden])");
    }
    bar.querySelector("output").value = `${cards.filter((card) => !card.hidden).length} of ${cards.length} shown`;
  };
  bar.addEventListener("input", filter);
  bar.addEventListener("change", filter);

  // A link in the brief must find its card, whatever is filtered.
  document.getElementById("brief").addEventListener("click", (event) => {
    if (event.target.hash && document.getElementById(event.target.hash.slice(1)).hidden) {
      controls.forEach((control) => (control.value = ""));
      filter();
    }
  });

  bar.hidden = false;
  filter();
}
