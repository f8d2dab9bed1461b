// SPDX-License-Identifier: GPL-2.0-or-later
// The rows of the feature table that have files of their own.
#pragma once

#include "perfdata/feature/codec.h"
#include "perfdata/features.h"

void build_ids_layout(struct codec *codec, struct recording_info *info);
// Decoding adds events to the table.
void event_descriptions_layout(struct codec *codec, struct event_table *events);
// Decoding groups the events that the table has.
void event_groups_layout(struct codec *codec, struct event_table *events);
