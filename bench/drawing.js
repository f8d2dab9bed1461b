// SPDX-License-Identifier: GPL-2.0-or-later
// Added to a flame graph's page: uses it, and logs the milliseconds from each action until the
// frame that shows its result has been drawn.

const ROUNDS = 5;
const find = selector => document.querySelector(selector);
const frameDrawn = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
const press = (key, target = "#graph") =>
	find(target).dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));

function point(type, share) {
	const { left, width, top, bottom } = find(".scroller").getBoundingClientRect();
	find(".scroller").dispatchEvent(new PointerEvent(type, { clientX: left + share * width, clientY: (top + bottom) / 2 }));
}

function search(text) {
	find("#search").value = text;
	find("#search").dispatchEvent(new Event("input"));
}

// Each with what undoes it.
const ACTIONS = {
	"hover": [() => point("pointermove", 0.01), () => point("pointerleave", 0)],
	"zoom": [() => point("click", 0.01), () => press("Escape")],
	"search": [() => search("step_01"), () => search("")],
	"range": [() => press("ArrowRight", "#strip"), () => press("Escape")],
	"invert": [() => press("i"), () => press("i")],
	"to the top": [() => press("End"), () => { press("Home"); press("Escape"); }],
};

async function time(action) {
	await frameDrawn();
	const start = performance.now();
	action();
	await frameDrawn();
	return performance.now() - start;
}

while (document.body.ariaBusy)
	await frameDrawn();
const medians = { load: performance.now() };

for (const [name, [action, undo]] of Object.entries(ACTIONS)) {
	const times = [];

	for (let round = 0; round < ROUNDS; round++) {
		times.push(await time(action));
		undo();
	}
	medians[name] = times.sort((a, b) => a - b)[ROUNDS >> 1];
}
console.log("measured " + JSON.stringify(medians));
