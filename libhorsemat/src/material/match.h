/* Holds a document's parameters and keywords against its shader. */
#pragma once

#include "material/definition.h"
#include "material/document.h"

/* Makes a setting, with no layers yet, of a member of "parameters". Its entry still has its nodes. False
   after reporting why not. With no shader, it only checks the entry. */
bool match_parameter(const json *json, const cJSON *node, const shader *shader, setting *out);

/* The document's keywords, but those that textures turn on. `settings` are the material's, all told. */
keyword_set match_keywords(const document *document, const settings *settings);

/* Warns of an opacity in the document that the finished definition's blend mode ignores. */
void match_opacity(const document *document, const definition *definition);
