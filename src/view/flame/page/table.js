// SPDX-License-Identifier: GPL-2.0-or-later
// The functions of the selection, or those of them that match the search.

const MOST_TABLE_ROWS = 100;

// A column has a `key` to sort labels by, and a `cell` for each. Figures sort the largest first.
function weightColumn(heading, part, selection) {
	const weights = selection.shown.weight.byLabel[part];

	return {
		heading,
		className: "figure",
		key: label => -weights[label],
		cell(label) {
			const share = formatShare(weights[label], selection.whole);
			return element("td", { className: "figure", style: `--share: ${share}` }, share, " ",
				       element("small", {}, formatWeight(weights[label], selection.measure)));
		},
	};
}

function changeColumn(heading, part, selection) {
	const changeOf = label => selection.change(sums => sums.byLabel[part][label]);

	return {
		heading,
		className: "figure",
		key: label => -Math.abs(changeOf(label).now - changeOf(label).base),
		cell(label) {
			const change = changeOf(label);
			const [difference, ratio] = formatChange(change, selection.measure);
			return element("td", { className: "figure " + changeClass(change) }, difference, " ",
				       element("small", {}, ratio));
		},
	};
}

function tableColumns(selection) {
	const { labels } = selection.profile;
	const nameCell = ({ name, short, kind }) => element("td", { className: "name", title: name },
		short ?? name, kind === "inlined" ? element("small", {}, " (inlined)") : "");

	return [
		weightColumn("Self", "self", selection),
		selection.base && changeColumn("Self change", "self", selection),
		weightColumn("Total", "total", selection),
		selection.base && changeColumn("Total change", "total", selection),
		// Labels are numbered in the order of their names.
		{ heading: "Function", className: "name", key: label => label, cell: label => nameCell(labels[label]) },
		{
			heading: "Binary",
			className: "binary",
			key: label => labels[label].module,
			cell: label => element("td", { className: "binary" }, labels[label].module),
		},
	].filter(Boolean);
}

class FunctionTable {
	#sortedBy;
	#isReversed = false;

	// `listener` has onFocus(label) and onPoint(label).
	constructor(container, listener) {
		this.table = container.querySelector("table");
		this.listener = listener;
		this.table.tBodies[0].addEventListener("pointerleave", () => listener.onPoint(null));
	}

	show(selection, { search, focus }) {
		Object.assign(this, { selection, search, focus });
		this.#sortedBy ??= selection.base ? "Self change" : "Self";
		this.#fill();
	}

	#sortBy(heading) {
		this.#isReversed = heading === this.#sortedBy && !this.#isReversed;
		this.#sortedBy = heading;
		this.#fill();
		this.table.querySelector("[aria-sort] button").focus();
	}

	#sortedLabels({ key }) {
		const { now, base, profile } = this.selection;
		const hasWeight = ({ weight: { byLabel } }, label) => byLabel.total[label] || byLabel.self[label];
		const entries = [], order = this.#isReversed ? -1 : 1;

		profile.labels.forEach(({ kind }, label) => {
			if (isFrame({ kind }) && (this.search?.hasLabel[label] ?? true) &&
			    (hasWeight(now, label) || (base && hasWeight(base, label))))
				entries.push({ label, key: key(label) });
		});
		entries.sort((a, b) => order * ((a.key > b.key) - (a.key < b.key)));
		return entries.map(entry => entry.label);
	}

	#heading({ heading, className }) {
		const button = element("button", { onclick: () => this.#sortBy(heading) }, heading);
		const cell = element("th", { className }, button);

		if (heading === this.#sortedBy)
			cell.ariaSort = (className === "figure") === this.#isReversed ? "ascending" : "descending";
		return cell;
	}

	#row(label, columns, index) {
		return element("tr", {
			tabIndex: index ? -1 : 0,
			ariaCurrent: label === this.focus,
			onclick: () => this.listener.onFocus(label),
			onpointerenter: () => this.listener.onPoint(label),
		}, ...columns.map(column => column.cell(label)));
	}

	#fill() {
		const columns = tableColumns(this.selection);
		const labels = this.#sortedLabels(columns.find(column => column.heading === this.#sortedBy));
		const { tHead, caption, tBodies: [body] } = this.table;
		const focusedRow = [...body.rows].indexOf(document.activeElement);
		const leftOut = labels.length - MOST_TABLE_ROWS;

		tHead.replaceChildren(element("tr", {}, ...columns.map(column => this.#heading(column))));
		body.replaceChildren(...labels.slice(0, MOST_TABLE_ROWS).map((label, i) => this.#row(label, columns, i)));
		body.rows[focusedRow]?.focus();
		caption.textContent = leftOut > 0 ? `${formatCount(leftOut)} more: search to find them` : "";
	}

	// Returns whether the key was one of the table's.
	press({ key, target }) {
		if (key === "Enter")
			target.click();
		else if (key === "ArrowUp" || key === "ArrowDown")
			(key === "ArrowUp" ? target.previousSibling : target.nextSibling)?.focus();
		else
			return false;
		return true;
	}
}
