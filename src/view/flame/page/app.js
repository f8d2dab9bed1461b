// SPDX-License-Identifier: GPL-2.0-or-later
// Holds what the user has chosen, and brings the parts of the page up to date with it.

// The buttons that switch a member of the state on and off.
const TOGGLES = [
	{ id: "inverted", member: "isInverted", key: "i", applies: () => true },
	{ id: "by-thread", member: "isByThread", key: "n", applies: profile => !profile.isComparison },
	{ id: "base-widths", member: "showsBase", key: "b", applies: profile => profile.isComparison },
	{ id: "shares", member: "comparesShares", key: "s", applies: profile => profile.isComparison },
	{ id: "show-table", member: "showsTable", key: "t", applies: () => true },
];

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

class App {
	#state = {};
	// For each step of update(), what it last depended on and what it gave.
	#steps = new Map();

	constructor(profile) {
		this.profile = profile;
		this.graph = new Graph(byId("graph"), {
			onZoom: zoomed => this.update({ zoomed }),
			onHover: (tile, pointer) => {
				this.hovered = tile?.box;
				showTooltip(tile, pointer);
			},
			onCursor: showStatus,
		});
		this.table = new FunctionTable(byId("functions"), {
			onFocus: label => this.#toggleFocus(label),
			onPoint: label => this.graph.outline(label),
		});
		this.strip = new Strip(byId("strip"), profile, range => this.update({ range }));
		this.threadMenu = new ThreadMenu(byId("threads"), profile, threads => this.update({ threads }));
		this.#showHeader();
		this.#connectControls();
		this.update({
			measure: profile.measures[profile.firstMeasure],
			threads: null,
			range: null,
			focus: null,
			zoomed: null,
			query: "",
			isByThread: new Set(profile.threads.map(thread => thread.comm)).size > 1,
			showsTable: true,
			isDark: prefersDark.matches,
		});
	}

	#showHeader() {
		const { title, facts, warning, measures } = this.profile;

		document.title = byId("title").title = byId("title").textContent = title;
		byId("facts").title = byId("facts").textContent = facts;
		Object.assign(byId("warning"), { hidden: !warning, textContent: warning });
		byId("measure").append(...measures.map(measure => element("option", {}, measure.name)));
	}

	#connectControls() {
		const { profile } = this;

		for (const { id, member, applies } of TOGGLES) {
			byId(id).hidden = !applies(profile);
			byId(id).onclick = () => this.update({ [member]: !this.#state[member] });
		}
		byId("measure").onchange = ({ target }) => this.update({ measure: profile.measures[target.selectedIndex] });
		byId("search").oninput = ({ target }) => this.update({ query: target.value });
		byId("range").onclick = () => this.update({ range: null });
		byId("focus").onclick = () => this.update({ focus: null });
		byId("zoom").onclick = () => this.update({ zoomed: null });
		byId("theme").onclick = () => this.update({ isDark: !this.#state.isDark });
		byId("show-help").onclick = () => byId("help").showModal();
		prefersDark.onchange = ({ matches }) => this.update({ isDark: matches });
		document.addEventListener("keydown", event => this.#press(event) && event.preventDefault());
	}

	// Runs `work` only if one of `inputs` has changed since it last ran.
	#step(name, inputs, work) {
		const last = this.#steps.get(name);

		if (!last || inputs.some((input, i) => input !== last.inputs[i]))
			this.#steps.set(name, { inputs, result: work() });
		return this.#steps.get(name).result;
	}

	update(changes) {
		const state = Object.assign(this.#state, changes), { profile } = this;
		const { measure, threads, range, showsBase, comparesShares } = state;
		const { focus, isInverted, isByThread, query, isDark, showsTable } = state;
		const mergesThreads = !isByThread && !profile.isComparison;

		const theme = this.#step("theme", [isDark], () => new Theme(profile, isDark ? "dark" : "light"));
		const search = this.#step("search", [query], () => this.#search(query));
		const selection = this.#step("selection", [measure, threads, range, showsBase, comparesShares],
					     () => new Selection(profile, state));
		const tree = this.#step("tree", [selection, focus, isInverted, mergesThreads],
					() => new (isInverted ? CallerTree : CalleeTree)(selection, { focus, mergesThreads }));
		// A zoom outlasts a change of the weights, but not of the shape.
		this.#step("shape", [focus, isInverted, mergesThreads], () => state.zoomed = null);
		const zoomed = state.zoomed ? tree.follow(state.zoomed) : tree.root;
		const activity = this.#step("activity", [measure, threads, search], () => selection.activity(search));

		this.#showControls(zoomed);
		this.#step("threads", [measure], () => this.threadMenu.show(measure));
		this.#step("legend", [measure, theme], () => showLegend(selection, theme));
		this.#step("matches", [selection, query], () => this.#showMatches(selection, search));
		this.#step("table", [selection, search, focus, showsTable],
			   () => showsTable && this.table.show(selection, { search, focus }));
		this.strip.show(activity, { range, theme });
		this.graph.show(zoomed, { hangs: !!isInverted, theme, search });
		showStatus(this.graph.cursor ?? zoomed);
		showTooltip(null);
	}

	// Null for no query, or for a bad one.
	#search(query) {
		try {
			return query ? new Search(this.profile, query) : null;
		} catch (error) {
			if (error instanceof SyntaxError)
				return null;
			throw error;
		}
	}

	#showMatches(selection, search) {
		const matched = search && selection.matchedWeight(search);

		byId("matched").textContent = !this.#state.query ? "" : !search ? "Not a regular expression" :
			matched ? `Matched ${describeWeight(matched, selection)}` : "No match";
	}

	#showControls(zoomed) {
		const { measures, labels, sliceLength } = this.profile;
		const { measure, range, focus, isInverted, query, showsTable } = this.#state;
		const showChip = (id, text) => Object.assign(byId(id), { hidden: !text, textContent: text || "" });
		const seconds = slice => formatSeconds(slice * sliceLength, sliceLength);
		const nameOf = label => labels[label].brief ?? labels[label].short ?? labels[label].name;

		for (const { id, member } of TOGGLES)
			byId(id).ariaPressed = !!this.#state[member];
		byId("measure").selectedIndex = measures.indexOf(measure);
		byId("search").value = query;
		byId("functions").hidden = !showsTable;
		showChip("range", range && `${seconds(range.start)} – ${seconds(range.end)} s`);
		showChip("focus", focus !== null && `${isInverted ? "Callers" : "Calls"} of ${nameOf(focus)}`);
		showChip("zoom", zoomed.parent && `Zoom: ${nameOf(zoomed.label)}`);
	}

	#toggleFocus(label) {
		const isAll = label === this.profile.label[ROOT];
		this.update({ focus: isAll || label === this.#state.focus ? null : label });
	}

	#undoOne() {
		const { focus, query } = this.#state;

		this.update(this.graph.zoomed.parent ? { zoomed: null } : focus !== null ? { focus: null } :
			query ? { query: "" } : { range: null });
	}

	#pressInSearch(key) {
		if (key === "Escape")
			this.update({ query: "" });
		else if (key !== "Enter")
			return false;
		byId("graph").focus();
		return true;
	}

	#shortcut(key) {
		const { measures, labels } = this.profile;
		const { label } = this.hovered ?? this.graph.cursor ?? this.graph.zoomed;
		const toggle = TOGGLES.find(each => each.key === key && each.applies(this.profile));

		return toggle ? byId(toggle.id).onclick : {
			"/": () => byId("search").select(),
			"?": byId("show-help").onclick,
			Escape: () => this.#undoOne(),
			c: () => navigator.clipboard?.writeText(labels[label].name),
			d: byId("theme").onclick,
			e: () => this.update({ measure: measures[(measures.indexOf(this.#state.measure) + 1) % measures.length] }),
			f: () => this.#toggleFocus(label),
		}[key];
	}

	// Returns whether the key was used. Controls keep those that they have a use for.
	#press(event) {
		const { key, target } = event, isChord = event.ctrlKey || event.metaKey;

		if (byId("help").open || event.altKey || (isChord && key !== "f"))
			return false;
		if (target.id === "search" && !isChord)
			return this.#pressInSearch(key);
		if ((target.id === "strip" && this.strip.press(event)) || (target.matches("tr") && this.table.press(event)))
			return true;
		const shortcut = this.#shortcut(isChord ? "/" : key);
		const isForControl = target.matches("select") || (target.matches("button") && key === "Enter");

		shortcut?.();
		return !!shortcut || (!isForControl && this.graph.press(key));
	}
}

try {
	new App(new Profile(await unpack(byId("profile").textContent)));
	document.body.removeAttribute("aria-busy");
} catch (error) {
	byId("status").textContent = `This page is damaged, or the browser is too old for it: ${error.message}`;
	throw error;
}
