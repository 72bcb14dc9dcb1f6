/* The table of keys, described. The caller frees each text. */
#pragma once

/* A draft-07 JSON Schema of the clean spelling. What depends on other keys, such as whether a
 * target exists, is left to the loader. */
char *schema_json(void);
/* A table for each section, as in docs/scenarios.md. */
char *schema_markdown(void);
