// The live parts of the pages. Every form also works without them.
"use strict";

const each = (selector, work) => document.querySelectorAll(selector).forEach(work);

function readValues(chart) {
  const tips = JSON.parse(chart.dataset.tips);
  let shown = 0;
  function show(place) {
    shown = Math.max(0, Math.min(place, tips.length - 1));
    const [x, words] = tips[shown];
    for (const end of ["x1", "x2"]) chart.querySelector(".cursor").setAttribute(end, x);
    chart.parentNode.querySelector(".reading").textContent = words;
  }
  chart.addEventListener("pointermove", (event) => {
    const box = chart.getBoundingClientRect();
    const x = ((event.clientX - box.left) / box.width) * chart.viewBox.baseVal.width;
    const distances = tips.map(([own]) => Math.abs(own - x));
    show(distances.indexOf(Math.min(...distances)));
  });
  chart.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (step) {
      event.preventDefault();
      show(shown + step);
    }
  });
}

function copyOnClick(button) {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).innerText);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), 1500);
  });
}

function takeDroppedFiles(zone) {
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    zone.querySelector("input").files = event.dataTransfer.files;
  });
}

// The server closes the connection on a larger upload, and a browser would not say why.
function refuseLargeUpload(form) {
  form.addEventListener("submit", (event) => {
    const inputs = [...form.querySelectorAll("[type=file]")];
    const bytes = inputs.flatMap((input) => [...input.files]).reduce((sum, f) => sum + f.size, 0);
    const most = Number(document.body.dataset.mostBytes);
    if (bytes < most) return;
    event.preventDefault();
    inputs[0].setCustomValidity(
      `The files hold ${Math.ceil(bytes / 1e6)} MB, and the limit is ${most / 1e6} MB. ` +
        "Choose fewer at a time, or save a copy with only the part that you need.",
    );
    inputs[0].reportValidity();
  });
  const forget = () => form.querySelector("[type=file]")?.setCustomValidity("");
  for (const change of ["change", "drop"]) form.addEventListener(change, forget);
}

async function followRefresh(section) {
  const { progress } = await (await fetch(section.dataset.progress)).json();
  if (!progress) return location.reload();
  section.querySelector("span").textContent = progress;
  setTimeout(followRefresh, 500, section);
}

function previewWhileTyping(form) {
  let timer;
  let latest = 0;
  async function draw() {
    if (!form.elements.name.value.trim()) return;
    const own = ++latest;
    const reply = await fetch(form.dataset.preview, { method: "POST", body: new FormData(form) });
    const markup = await reply.text();
    if (own !== latest || !reply.ok) return;
    const place = form.querySelector(".preview");
    place.innerHTML = markup; // The server has escaped all that the user typed.
    place.querySelectorAll("[data-tips]").forEach(readValues);
  }
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(draw, 200);
  });
  draw();
}

function keepEntries(link) {
  link.addEventListener("click", () => {
    const address = new URL(link.href);
    for (const [key, value] of new FormData(document.getElementById(link.dataset.keeps))) {
      if (typeof value !== "string" || key === "cap") continue; // A cap belongs to one item.
      value ? address.searchParams.set(key, value) : address.searchParams.delete(key);
    }
    link.href = address;
  });
}

each("[data-tips]", readValues);
each("[data-copy]", copyOnClick);
each("form[enctype]", refuseLargeUpload);
each(".drop", takeDroppedFiles);
each("[data-progress]", followRefresh);
each("[data-preview]", previewWhileTyping);
each("[data-keeps]", keepEntries);
each("[data-address]", (answer) => history.replaceState(null, "", answer.dataset.address));
document.querySelector("[aria-invalid]")?.focus();
