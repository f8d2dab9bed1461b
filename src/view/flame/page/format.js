// SPDX-License-Identifier: GPL-2.0-or-later
// Numbers as text, and text as elements. The page's scripts are joined into one module, in the
// order that page.c gives.

const byId = id => document.getElementById(id);

// Strings among the children become text, never markup.
function element(tag, properties, ...children) {
	const made = Object.assign(document.createElement(tag), properties);
	made.append(...children);
	return made;
}

const TIME_UNITS = [[1e9, " s"], [1e6, " ms"], [1e3, " µs"]];
const COUNT_UNITS = [[1e18, " E"], [1e15, " P"], [1e12, " T"], [1e9, " G"], [1e6, " M"]];

function formatScaled(value, units, plainSuffix) {
	const [size, suffix] = units.find(([least]) => value >= least) ?? [];
	if (!size)
		return formatCount(value) + plainSuffix;
	const scaled = value / size;
	return scaled.toFixed(scaled < 10 ? 2 : scaled < 100 ? 1 : 0) + suffix;
}

const formatCount = value => Math.round(value).toLocaleString("en-US");
const formatTime = nanoseconds => formatScaled(nanoseconds, TIME_UNITS, nanoseconds ? " ns" : "");
const formatShare = (part, whole) => (whole ? 100 * part / whole : 0).toFixed(2) + "%";
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

// Only the measures of time have a kind.
function formatWeight(weight, measure) {
	return measure.kind ? formatTime(weight) : formatScaled(weight, COUNT_UNITS, "");
}

// With enough digits to tell apart times that are `step` nanoseconds apart.
function formatSeconds(nanoseconds, step) {
	return (nanoseconds / 1e9).toFixed(Math.max(0, Math.ceil(9 - Math.log10(step))));
}

function formatChange({ now, base }, measure) {
	const sign = now < base ? "−" : "+";
	const difference = Math.abs(now - base);
	const ratio = !difference ? "same" : !base ? "new" : !now ? "gone" :
		`${sign}${(100 * difference / base).toFixed(0)}%`;
	return [sign + formatWeight(difference, measure), ratio];
}

const changeClass = ({ strength }) => strength > 0 ? "worse" : strength < 0 ? "better" : "noise";
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
