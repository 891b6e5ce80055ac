/* Copies what one unfinished run holds into another, whose IDs all differ. */
#ifndef PARSER_FOLDER_MERGE_H
#define PARSER_FOLDER_MERGE_H

#include "parser/folder/part.h"

/* Adds the processes of `from`, with their devices and events. */
MUST_CHECK bool merge_processes(struct run *into, const struct run *from, struct error *err);

/* Adds the contents that the leader lacks and can take. `*taken` has their bits. */
MUST_CHECK bool merge_supplement(struct part *leader, const struct part *part, unsigned *taken,
                                 struct error *err);

/* Adds the facts that `into` lacks, and the warnings under the part's file name. */
MUST_CHECK bool merge_notes(struct run *into, const struct part *part, struct error *err);
/* Takes only the counters of Nsight Compute or nvprof: they time kernels under other conditions. */
MUST_CHECK bool merge_counters(struct run *into, const struct run *from, struct error *err);

#endif
