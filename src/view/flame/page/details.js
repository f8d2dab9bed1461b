// SPDX-License-Identifier: GPL-2.0-or-later
// What is said about a box: in the tooltip, the status line and the legend.

const KIND_NAMES = {
	user: "user",
	inlined: "inlined",
	jit: "JIT",
	kernel: "kernel",
	unnamed: "no symbol",
	cut: "outer frames missing",
};

function describeWeight(weight, { whole, measure }) {
	return `${formatShare(weight, whole)} · ${formatWeight(weight, measure)}`;
}

// Rows of [term, text, class].
function boxFigures(box) {
	const { selection } = box.tree, { shown, measure } = selection;
	const samples = plural(box.sum(shown.samples), measure.kind === "off-cpu" ? "wait" : "sample");
	const rows = [["Total", `${describeWeight(box.weight, selection)} · ${samples}`]];

	if (box.tree instanceof CalleeTree && isFrame(box.tree.profile.labels[box.label]))
		rows.push(["Self", describeWeight(box.sum(shown.weight, "self"), selection)]);
	if (shown.blocked)
		rows.push(["Blocked", describeWeight(box.sum(shown.blocked), selection)]);
	if (selection.base) {
		const { change } = box;
		const [difference, ratio] = formatChange(change, measure);
		const course = [change.base, change.now].map(each => formatWeight(each, measure)).join(" → ");

		rows.push(["Change", `${difference} (${ratio}) · ${course}${change.strength ? "" : " · within noise"}`,
			   changeClass(change)]);
	}
	return rows;
}

function showStatus(box) {
	const { name } = box.tree.profile.labels[box.label];
	const figures = boxFigures(box).map(([term, text]) => `${term} ${text}`).join("   ");

	byId("status").replaceChildren(element("b", {}, name), element("small", {}, figures));
	byId("status").title = name;
}

function describeTile({ box, parent, narrow, weight }) {
	if (!box)
		return [`${formatCount(narrow.length)} too narrow to draw`, "Click to zoom in",
			[["Total", describeWeight(weight, parent.tree.selection)]]];
	const { name, module, kind } = box.tree.profile.labels[box.label];
	const note = kind === "user" ? "" : KIND_NAMES[kind];

	return [name, [module, note].filter(Boolean).join(" · "), boxFigures(box)];
}

// Beside the pointer, on whichever side has room.
function showTooltip(tile, pointer) {
	const tooltip = byId("tooltip"), distance = 14;

	tooltip.hidden = !tile;
	if (!tile)
		return;
	const [heading, note, rows] = describeTile(tile);
	const place = (at, size, room) => at + distance + size < room ? at + distance : Math.max(0, at - distance - size);

	tooltip.replaceChildren(element("b", {}, heading), element("small", {}, note), element("dl", {},
		...rows.flatMap(([term, text, className = ""]) => [element("dt", {}, term), element("dd", { className }, text)])));
	tooltip.style.translate = `${place(pointer.clientX, tooltip.offsetWidth, innerWidth)}px ` +
		`${place(pointer.clientY, tooltip.offsetHeight, innerHeight)}px`;
}

// Rows of [text, colour, kind], for the colours that the graph can have.
function legendEntries({ profile, measure, base }, theme) {
	const kinds = Object.keys(KIND_NAMES).filter(kind => profile.labels.some(label => label.kind === kind));
	const entryOf = (kind, colour = theme.colour(kind)) => [KIND_NAMES[kind], colour, kind];
	const blocked = ["blocked", theme.colour("blocked")];
	const striped = kinds.filter(kind => kind === "unnamed" || kind === "cut");

	if (base)
		return [["less", theme.colour("better")], ["within noise", theme.changeColour(0)],
			["more", theme.colour("worse")], ...striped.map(kind => entryOf(kind, theme.changeColour(0)))];
	if (measure.kind === "off-cpu")
		return [blocked, ...striped.map(kind => entryOf(kind, kind === "cut" ? undefined : blocked[1]))];
	return [...kinds.map(kind => entryOf(kind)), ...measure.kind === "wall" ? [blocked] : []];
}

function showLegend(selection, theme) {
	byId("legend").replaceChildren(...legendEntries(selection, theme).map(([text, colour, kind]) => {
		const swatch = element("canvas", { width: 11, height: 11 });

		theme.fill(swatch.getContext("2d"), colour, kind, 0, 0, swatch.width, swatch.height);
		return element("span", {}, swatch, text);
	}));
}
