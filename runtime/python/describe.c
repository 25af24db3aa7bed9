/* Reads a descriptor for the Python package, which so needs no copy of its
   layout. */

#include "nek_module.h"

/* One number of a module. `block` and `name` say whose, where they apply. */
typedef void (*Listener)(const char *kind, const char *block, const char *name,
                         int64_t value);

/* Reports nothing of a module with another ABI. */
/* NOLINTNEXTLINE(misc-use-internal-linkage): Python finds it by name. */
void describe(const nek_module *module, Listener report) {
  if (module->abi_version != NEK_ABI_VERSION)
    return;
  report("value_bytes", "", "", module->value_bytes);
  report("dim", "", "", module->dim);
  for (int64_t b = 0; b < module->n_blocks; ++b) {
    const nek_block *block = &module->blocks[b];
    report("nodes", block->name, "", block->n_nodes);
    report("vertices", block->name, "", block->cell.n_vertices);
    for (int64_t s = 0; s < module->n_spaces; ++s)
      report("dofs", block->name, module->spaces[s], block->elements[s].n_dofs);
  }
  for (int64_t i = 0; i < module->n_operators; ++i)
    if (!module->operators[i].is_hidden)
      report("is_linear", "", module->operators[i].name,
             module->operators[i].is_linear);
}
