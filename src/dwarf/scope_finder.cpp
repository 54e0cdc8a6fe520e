// One walk serves all addresses of a unit. It enters only the functions, blocks and inlined calls
// that hold one of them, and it enters types only if some address was not found outside of them.
#include "dwarf/scope_finder.h"

#include <dwarf.h>

#include <algorithm>

#include "base/hash.h"

namespace proflens {
namespace {

constexpr unsigned discriminator_attribute = 0x2136;  // DW_AT_GNU_discriminator
constexpr int deepest_nesting = 2000;
constexpr int longest_reference_chain = 16;

// Moves `die` to the entry that one of its attributes refers to, if there is one.
bool follow_reference(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  if (dwarf_attr(&die, name, &attribute) == nullptr) return false;
  // libdw 0.188 looks for the target of the standard form in the wrong file.
  if (attribute.form == DW_FORM_ref_sup4) attribute.form = DW_FORM_GNU_ref_alt;
  Dwarf_Die target;
  if (dwarf_formref_die(&attribute, &target) == nullptr) return false;
  die = target;
  return true;
}

SourceScope read_declaration(Dwarf_Die die) {
  SourceScope scope;
  std::string_view plain_name;
  for (int step = 0; step < longest_reference_chain; ++step) {
    if (scope.first_line == 0) {
      scope.first_line = static_cast<uint32_t>(number_attribute(die, DW_AT_decl_line).value_or(0));
    }
    if (scope.name.empty()) scope.name = text_attribute(die, DW_AT_linkage_name);
    if (scope.name.empty()) scope.name = text_attribute(die, DW_AT_MIPS_linkage_name);
    if (!scope.name.empty() && scope.first_line != 0) break;
    if (plain_name.empty()) plain_name = text_attribute(die, DW_AT_name);
    if (!follow_reference(die, DW_AT_abstract_origin) &&
        !follow_reference(die, DW_AT_specification)) {
      break;
    }
  }
  if (scope.name.empty()) scope.name = plain_name;
  return scope;
}

class ScopeWalk {
 public:
  explicit ScopeWalk(const ScopeQuery& query) : query_(query), unplaced_(query.addresses.size()) {}

  void run(Dwarf_Die& unit) {
    find_functions(unit, false, 0);
    if (unplaced_ > 0) find_functions(unit, true, 0);
  }

 private:
  // `visit` returns whether to go on.
  template <class Visit>
  void for_children(Dwarf_Die& parent, int depth, const Visit& visit) {
    if (depth > deepest_nesting) {
      throw Error::in_file(query_.handle.file_name(), "entries are nested over 2000 deep");
    }
    Dwarf_Die child;
    int status = dwarf_child(&parent, &child);
    while (status == 0 && visit(child)) status = dwarf_siblingof(&child, &child);
    if (status < 0) throw query_.handle.error();
  }

  void find_functions(Dwarf_Die& parent, bool everywhere, int depth) {
    for_children(parent, depth, [&](Dwarf_Die& die) {
      const int tag = dwarf_tag(&die);
      if (tag == DW_TAG_subprogram) place(die, nullptr, depth);
      if (everywhere || tag == DW_TAG_namespace || tag == DW_TAG_module) {
        find_functions(die, everywhere, depth + 1);
      }
      return unplaced_ > 0;
    });
  }

  void find_calls(Dwarf_Die& parent, const SourceScope* scope, int depth) {
    for_children(parent, depth, [&](Dwarf_Die& die) {
      const int tag = dwarf_tag(&die);
      if (tag == DW_TAG_inlined_subroutine) {
        place(die, scope, depth);
      } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                 tag == DW_TAG_catch_block) {
        find_calls(die, scope, depth + 1);
      }
      return true;
    });
  }

  // Moves the addresses that `die` covers from the scope `caller` to a new one.
  void place(Dwarf_Die& die, const SourceScope* caller, int depth) {
    const SourceScope* scope = nullptr;
    const std::span<const uint64_t> addresses = query_.addresses;
    for_ranges(die, [&](uint64_t start, uint64_t end) {
      if (start < query_.lowest_code) return;
      size_t index = std::ranges::lower_bound(addresses, start) - addresses.begin();
      for (; index < addresses.size() && addresses[index] < end; ++index) {
        if (query_.points[index].scope != caller) continue;
        if (scope == nullptr) scope = new_scope(die, caller);
        query_.points[index].scope = scope;
        if (caller == nullptr) --unplaced_;
      }
    });
    if (scope != nullptr) find_calls(die, scope, depth + 1);
  }

  template <class Visit>
  void for_ranges(Dwarf_Die& die, const Visit& visit) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    ptrdiff_t next = 0;
    // libdw does not know a split unit's skeleton, and so takes 0 for the base of its lists.
    bool lacks_base = query_.split != nullptr && dwarf_hasattr(&die, DW_AT_ranges) != 0;
    if (lacks_base && !query_.split->range_lists.empty()) {
      next = split_list_offset(die);
      base = query_.split->address;
      lacks_base = false;
    }
    while ((next = dwarf_ranges(&die, next, &base, &start, &end)) > 0) {
      const uint64_t shift = lacks_base && base == 0 ? query_.split->address : 0;
      visit(start + shift, end + shift);
    }
    if (next < 0) throw query_.handle.error();
  }

  ptrdiff_t split_list_offset(Dwarf_Die& die) const {
    Cursor lists(query_.split->range_lists, query_.split->order, query_.handle.file_name());
    Dwarf_Attribute attribute;
    dwarf_attr(&die, DW_AT_ranges, &attribute);
    const uint64_t value = number_attribute(die, DW_AT_ranges).value_or(0);
    if (attribute.form != DW_FORM_rnglistx) return static_cast<ptrdiff_t>(value);
    const bool wide = lists.u32() == UINT32_MAX;
    const uint64_t header_size = wide ? 20 : 12;
    lists.seek(header_size);
    lists.take_array(value, wide ? 8 : 4);
    lists.seek(header_size + (wide ? lists.u64() : lists.u32()));
    return static_cast<ptrdiff_t>(lists.position());
  }

  const SourceScope* new_scope(Dwarf_Die& die, const SourceScope* caller) {
    SourceScope scope = declaration_of(die);
    scope.caller = caller;
    if (caller != nullptr && query_.files != nullptr) {
      const auto file = number_attribute(die, DW_AT_call_file);
      if (file) scope.call_file = query_.files->file(*file);
      scope.call_line = static_cast<uint32_t>(number_attribute(die, DW_AT_call_line).value_or(0));
      scope.call_discriminator =
          static_cast<uint32_t>(number_attribute(die, discriminator_attribute).value_or(0));
    }
    return query_.memory.copy<SourceScope>({&scope, 1}).data();
  }

  // Name and first line. All copies of a function share an origin, so that is read once.
  SourceScope declaration_of(Dwarf_Die die) {
    if (dwarf_hasattr(&die, DW_AT_linkage_name) == 0) follow_reference(die, DW_AT_abstract_origin);
    const auto [entry, is_new] = declarations_.try_emplace(die.addr);
    if (is_new) entry->second = read_declaration(die);
    return entry->second;
  }

  const ScopeQuery& query_;
  size_t unplaced_;
  HashMap<const void*, SourceScope> declarations_;
};

}  // namespace

void find_scopes(Dwarf_Die unit, const ScopeQuery& query) { ScopeWalk(query).run(unit); }

}  // namespace proflens
