// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/annotate/screen.h"

#include "analysis/profile/ranking.h"
#include "base/clock.h"
#include "base/staged_file.h"
#include "view/annotate/drawing.h"
#include "view/annotate/listing.h"
#include "view/report/summary.h"
#include "view/tui/loading.h"

#define SCROLL_STEP 8
#define LONGEST_FILE_STEM 200

static const struct key_help help[] = {
	{ NULL, "Moving" },
	{ "Up Down PgUp PgDn", "through the lines; Home and End too" },
	{ "Left Right", "scroll long lines" },
	{ "Enter", "follow a jump or a call" },
	{ "Esc", "go back to where Enter was pressed, or leave" },
	{ "H", "the hottest instruction" },
	{ "Tab Shift-Tab", "the next hottest, and the one before" },
	{ "L", "choose among the hottest lines of source" },
	{ "/ ?", "search down, search up" },
	{ "n N", "the next match, the one before" },
	{ "> <", "the next hottest function, and the one before" },
	{ "F", "choose a function" },
	{ "e", "the next event" },
	{ NULL, "Showing" },
	{ "s", "source" },
	{ "k", "line numbers" },
	{ "l", "full paths" },
	{ "S", "short or full names" },
	{ "j", "arrows for jumps" },
	{ "J", "the number of jumps to each target" },
	{ "o", "operands as objdump has them" },
	{ "O", "offsets: of targets, of calls too, of everything" },
	{ "f", "addresses in place of offsets" },
	{ "x", "the bytes of each instruction" },
	{ "t", "percentages, periods or samples" },
	{ "p", "percentages of the function, or of everything" },
	{ "b", "percentages by period, or by samples" },
	{ "P", "save as text, in FUNCTION.annotation" },
	{ "q", "leave" },
	{ 0 },
};

#define TOGGLE(key, member)                                  \
	{                                                    \
		key, offsetof(struct annotate_style, member) \
	}
static const struct {
	int key;
	size_t offset;
} toggles[] = {
	TOGGLE('s', hides_source),
	TOGGLE('k', hides_line_numbers),
	TOGGLE('l', has_full_paths),
	TOGGLE('S', has_short_names),
	TOGGLE('j', hides_arrows),
	TOGGLE('J', counts_jumps),
	TOGGLE('o', is_verbatim),
	TOGGLE('f', shows_addresses),
	TOGGLE('x', shows_bytes),
	TOGGLE('p', percent_type.is_global),
	TOGGLE('b', percent_type.counts_hits),
};

// A place to come back to. It holds no symbol, since a live profile may replace those.
struct bookmark {
	struct module *module;
	u64 offset;
	size_t line;
	size_t first_row;
};

struct viewer {
	struct screen *screen;
	struct annotate_request request;
	struct annotator annotator;
	struct sheet sheet;
	VECTOR(struct bookmark) trail;
	bool searches_backward;
	u64 refreshed_at;
};

static const struct profile_table *table_of(const struct viewer *viewer)
{
	return &viewer->request.profile->tables.items[viewer->request.table];
}

static void notify(struct viewer *viewer, const char *notice)
{
	viewer->sheet.notice.size = 0;
	text_append_string(&viewer->sheet.notice, notice);
}

static struct error *annotate(void *context)
{
	struct viewer *viewer = context;

	return annotation_init(&viewer->sheet.annotation, &viewer->annotator,
			       viewer->request.profile, table_of(viewer),
			       &viewer->request.function);
}

static void load(struct viewer *viewer, struct function function, size_t line)
{
	struct sheet *sheet = &viewer->sheet;

	annotation_deinit(&sheet->annotation);
	error_destroy(sheet->error);
	viewer->request.function = function;
	sheet->annotation = (struct annotation){ 0 };
	sheet->error = loading_run(
		viewer->screen,
		&(struct loading){ .label = "Disassembling", .work = annotate, .context = viewer });
	// There was no thread to do it on.
	if (!sheet->annotation.profile) {
		error_destroy(sheet->error);
		sheet->error = annotate(viewer);
	}
	sheet_arrange(sheet, line);
	sheet_fit(sheet, viewer->screen);
}

static void open_function(struct viewer *viewer, struct function function)
{
	struct sheet *sheet = &viewer->sheet;

	load(viewer, function, 0);
	sheet->scroll = 0;
	sheet_select_hot(sheet, 0);
	sheet->list.first =
		sheet->list.selected - MIN(sheet->list.selected, sheet->list.height / 2);
	notify(viewer, sheet->annotation.warning ?: "");
}

static struct bookmark bookmark_here(const struct viewer *viewer)
{
	const struct function *function = &viewer->request.function;

	return (struct bookmark){ function->module, function->start,
				  sheet_selected_number(&viewer->sheet), viewer->sheet.list.first };
}

static bool return_to(struct viewer *viewer, struct bookmark mark)
{
	struct function function;

	if (!function_find(mark.module, mark.offset, &function))
		return false;
	load(viewer, function, mark.line);
	viewer->sheet.list.first = mark.first_row;
	return true;
}

static void follow(struct viewer *viewer)
{
	struct sheet *sheet = &viewer->sheet;
	const struct annotated_line *line = sheet_selected(sheet);
	struct function function;

	if (!line || line->kind != LINE_INSTRUCTION ||
	    (line->instruction->flow != FLOW_JUMP && line->instruction->flow != FLOW_CALL)) {
		notify(viewer, "Enter follows a jump or a call");
	} else if (line->destination) {
		vector_push(&viewer->trail, bookmark_here(viewer));
		sheet_select(sheet, &sheet->annotation.lines.items[line->destination - 1]);
	} else if (line->instruction->target_kind != TARGET_CODE) {
		notify(viewer, "Where this leads is known only at run time");
	} else if (line->referent && line->referent->module &&
		   function_find(line->referent->module, line->referent->offset, &function)) {
		u64 offset = line->referent->offset;

		vector_push(&viewer->trail, bookmark_here(viewer));
		open_function(viewer, function);
		if (offset != function.start)
			sheet_select(sheet,
				     annotation_find_line(
					     &sheet->annotation,
					     code_address_of(&sheet->annotation.code, offset)));
	} else {
		notify(viewer, "No function is known at the target");
	}
}

static bool go_back(struct viewer *viewer)
{
	return viewer->trail.count && return_to(viewer, viewer->trail.items[--viewer->trail.count]);
}

static void list_functions(struct viewer *viewer, struct sampled_functions *functions,
			   size_t *current)
{
	sampled_functions_list(
		functions, viewer->request.profile, table_of(viewer),
		&(struct function_choice){ .least_percent = viewer->request.least_percent });
	if (viewer->request.skips_missing)
		sampled_functions_keep_readable(functions, &viewer->annotator.code_reader);
	for (*current = 0; *current < functions->count; ++*current)
		if (function_equal(&functions->items[*current].function, &viewer->request.function))
			break;
}

static void step_function(struct viewer *viewer, bool is_hotter)
{
	AUTO_VECTOR struct sampled_functions functions = { 0 };
	size_t current;

	list_functions(viewer, &functions, &current);
	size_t next = is_hotter ? current - 1 : current + 1;

	if (next < functions.count)
		open_function(viewer, functions.items[next].function);
	else
		notify(viewer, is_hotter ? "No function is hotter" : "No function is cooler");
}

// Takes the strings. Returns the one that was picked, or -1.
static int choose(struct viewer *viewer, const char *title, struct string_list *rows,
		  size_t selected)
{
	AUTO_FREE struct key_help *choices = xcalloc(rows->count + 1, sizeof(*choices));
	int chosen = -1;

	for (size_t i = 0; i < rows->count; i++)
		choices[i] = (struct key_help){ "", rows->items[i] };
	if (rows->count)
		chosen = dialog_menu(viewer->screen, title, choices, selected);
	else
		notify(viewer, "There are none to choose from");
	string_list_deinit(rows);
	return chosen;
}

static void choose_function(struct viewer *viewer)
{
	u64 total = viewer->request.profile->totals[table_of(viewer)->leader->index].period;
	AUTO_VECTOR struct sampled_functions functions = { 0 };
	struct string_list rows = { 0 };
	struct text row = { 0 };
	size_t current;

	list_functions(viewer, &functions, &current);
	vector_for_each(sampled, &functions) {
		text_printf(&row, "%6.2f%%  ", percent_of(sampled->leader.period, total));
		text_append_name_cut(&row, sampled->function.module->name, -20);
		text_append_string(&row, "  ");
		function_append_name(&sampled->function, &row);
		vector_push(&rows, text_release(&row));
	}
	int chosen = choose(viewer, "Functions", &rows, current < functions.count ? current : 0);

	if (chosen >= 0)
		open_function(viewer, functions.items[chosen].function);
}

static void choose_source_line(struct viewer *viewer)
{
	struct sheet *sheet = &viewer->sheet;
	CLEANUP(hot_spots_deinit) struct hot_spots spots = { 0 };
	struct string_list rows = { 0 };
	struct text row = { 0 };
	AUTO_TEXT place = { 0 };

	hot_spots_by_source_line(&spots, &sheet->annotation, sheet->style.percent_type);
	vector_for_each(spot, &spots) {
		const struct annotated_line *source = spot->line;

		while (source->kind != LINE_SOURCE)
			source--;
		place.size = 0;
		source_format_place(source->source.items, false, &place);
		text_printf(&row, "%6.2f%%  ", spot->heat);
		text_append_name(&row, text_string(&place), -22);
		text_append_char(&row, ' ');
		if (source->text.data)
			line_format_text(&sheet->layout, source, &row);
		vector_push(&rows, text_release(&row));
	}
	int chosen = choose(viewer, "Lines of source", &rows, 0);

	if (chosen >= 0)
		sheet_select(sheet, spots.items[chosen].line);
}

static void next_event(struct viewer *viewer)
{
	const struct profile *profile = viewer->request.profile;

	for (size_t step = 1; step < profile->tables.count; step++) {
		size_t table = (viewer->request.table + step) % profile->tables.count;

		if (profile_table_total(profile, &profile->tables.items[table]).samples) {
			viewer->request.table = table;
			return_to(viewer, bookmark_here(viewer));
			return;
		}
	}
	notify(viewer, "No other event has samples");
}

static void search(struct viewer *viewer, bool is_backward)
{
	if (!viewer->sheet.sought.size)
		notify(viewer, "Press / to say what to look for");
	else if (!sheet_search(&viewer->sheet, is_backward))
		notify(viewer, "Not found");
}

static void ask_and_search(struct viewer *viewer, bool is_backward)
{
	struct text *sought = &viewer->sheet.sought;

	sought->size = 0;
	viewer->searches_backward = is_backward;
	if (!dialog_prompt(viewer->screen, is_backward ? "Search up:" : "Search:", sought))
		sought->size = 0;
	if (sought->size)
		search(viewer, is_backward);
}

static struct error *write_listing(const struct sheet *sheet, const char *path)
{
	AUTO_TEXT listing = { 0 };
	struct staged_file file;

	listing_format(&sheet->annotation, &sheet->style,
		       &(struct listing_style){ .is_simplified = true }, &listing);
	struct error *error = staged_file_open(&file, path);

	return staged_file_close(&file, error ?: staged_file_write(&file, &listing));
}

static void save(struct viewer *viewer)
{
	AUTO_TEXT path = { 0 };

	if (viewer->sheet.error)
		return;
	function_append_name(&viewer->request.function, &path);
	path.size = MIN(path.size, (size_t)LONGEST_FILE_STEM);
	// A name may not lead to another directory.
	for (char *slash; (slash = memchr(path.data, '/', path.size));)
		*slash = '_';
	text_append_string(&path, ".annotation");
	struct error *error = write_listing(&viewer->sheet, text_string(&path));

	text_printf(&viewer->sheet.notice, "%s%s", error ? "" : "Saved as ",
		    error ? error->message : text_string(&path));
	error_destroy(error);
}

static bool change_style(struct annotate_style *style, int key)
{
	for (size_t i = 0; i < ARRAY_SIZE(toggles); i++) {
		if (toggles[i].key == key) {
			*(bool *)((char *)style + toggles[i].offset) ^= true;
			return true;
		}
	}
	if (key == 't')
		style->unit = (style->unit + 1) % COST_UNITS;
	else if (key == 'O')
		style->offset_level = style->offset_level % OFFSETS_OF_ALL + 1;
	return key == 't' || key == 'O';
}

// False if the user leaves.
static bool handle_key(struct viewer *viewer, int key)
{
	struct sheet *sheet = &viewer->sheet;

	sheet->notice.size = 0;
	if (change_style(&sheet->style, key))
		sheet_arrange(sheet, sheet_selected_number(sheet));
	else if (key == PRESS_LEFT || key == PRESS_RIGHT)
		sheet->scroll = MAX(sheet->scroll + (key == PRESS_LEFT ? -1 : 1) * SCROLL_STEP, 0);
	else if (key == 'H' || key == PRESS_TAB || key == PRESS_BACK_TAB)
		sheet_select_hot(sheet, (key == PRESS_TAB) - (key == PRESS_BACK_TAB));
	else if (key == PRESS_ENTER)
		follow(viewer);
	else if (key == PRESS_ESCAPE || key == PRESS_BACKSPACE)
		return go_back(viewer);
	else if (key == '/' || key == '?')
		ask_and_search(viewer, key == '?');
	else if (key == 'n' || key == 'N')
		search(viewer, viewer->searches_backward != (key == 'N'));
	else if (key == '<' || key == '>')
		step_function(viewer, key == '<');
	else if (key == 'F')
		choose_function(viewer);
	else if (key == 'L')
		choose_source_line(viewer);
	else if (key == 'e')
		next_event(viewer);
	else if (key == 'P')
		save(viewer);
	else if (key_asks_for_help(key))
		dialog_help(viewer->screen, "Keys", help);
	else
		list_handle_key(&sheet->list, key);
	return key != 'q';
}

// Also says for how long to wait for a key.
static bool keep_fresh(struct viewer *viewer, int *wait)
{
	struct annotate_request *request = &viewer->request;
	u64 now = clock_now_ns(CLOCK_MONOTONIC) / NSEC_PER_MSEC;

	if (!request->refresh)
		return true;
	bool is_due = now - viewer->refreshed_at >= (u64)request->interval_ms;

	if (is_due)
		viewer->refreshed_at = now;
	*wait = request->interval_ms - (int)(now - viewer->refreshed_at);
	if (!is_due)
		return true;
	request->profile = request->refresh(request->context);
	return return_to(viewer, bookmark_here(viewer));
}

void annotate_screen_run(struct screen *screen, const struct annotate_request *request)
{
	struct viewer viewer = { .screen = screen,
				 .request = *request,
				 .annotator.settings = &request->options->settings,
				 .sheet.style = request->options->style,
				 .refreshed_at = clock_now_ns(CLOCK_MONOTONIC) / NSEC_PER_MSEC };
	int wait = SCREEN_WAIT;

	open_function(&viewer, request->function);
	while (keep_fresh(&viewer, &wait)) {
		sheet_draw(&viewer.sheet, screen);
		int key = screen_read_key(screen, wait);

		if (key && !handle_key(&viewer, key))
			break;
	}
	request->options->style = viewer.sheet.style;
	sheet_deinit(&viewer.sheet);
	vector_deinit(&viewer.trail);
	annotator_deinit(&viewer.annotator);
}
