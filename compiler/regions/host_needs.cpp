#include "compiler/regions/host_needs.h"

#include "clang/AST/DeclCXX.h"
#include "clang/AST/Stmt.h"
#include "compiler/summary/access_path.h"

namespace quartet::compiler {
namespace {

bool is_kind(const Type* type, Type::Kind kind) { return type && type->kind == kind; }

// The runtime leaves nothing on the stack away from the host.
bool is_automatic(const Variable* variable) {
  const auto* declaration =
      variable && !variable->is_reference
          ? clang::dyn_cast<clang::VarDecl>(static_cast<const clang::ValueDecl*>(variable->declaration))
          : nullptr;
  return declaration && declaration->hasLocalStorage();
}

// A vector that dies inside the statement frees storage that nothing outside it can name.
long local_vectors(const Summary& summary) {
  return std::ranges::count_if(summary.terms->variables(), [](const Variable& variable) {
    return variable.is_local && is_kind(variable.type, Type::Kind::vector);
  });
}

// As in `if (i + k < n) s += x[i + k]`, where `x` is a bare pointer.
bool may_skip_past_end(const Summary& forall, const Access& access) {
  const auto is_loaded_index = [](Term part) { return part->op == Op::load && part->level > 0; };
  const auto is_choice = [&](Term condition) { return !forall.is_loop_condition(condition); };
  return AccessPath(access.address).root->op != Op::data && !contains(access.address, is_loaded_index) &&
         std::ranges::any_of(access.context.guard, is_choice);
}

bool is_handed(const Access& access, Type::Kind kind) {
  return access.is_guess && is_kind(access.address->type->element, kind);
}

bool writes_pointer(const Access& access) {
  return access.is_write && is_kind(access.address->type->element, Type::Kind::pointer);
}

bool may_reallocate(const Access& use) {
  return use.is_write && is_kind(use.address->type->element, Type::Kind::vector);
}

}  // namespace

HostNeedsFinder::HostNeedsFinder(const Unit& unit, const Foralls& foralls, bool for_device)
    : calls_(unit.calls),
      on_ranks_(unit.options.mpi),
      for_device_(for_device),
      root_values_(on_ranks_ ? unit.functions : std::vector<const clang::FunctionDecl*>(), calls_),
      text_may_lead_away_(unit.has_own_stream_buffer()) {
  for (const auto& [placed, forall] : foralls) {
    forall_starts_.insert(placed->statement->getBeginLoc());
    survey(forall.summary);
  }
}

void HostNeedsFinder::survey(const Summary& forall) {
  for (const Access& access : forall.accesses) {
    const Type* type = access.address->type->element;
    if (access.address->level == 0 || !type || type->kind == Type::Kind::pointer) continue;
    const AccessPath path(access.address);
    if (!type->is_scalar() || std::ranges::any_of(path.fields, [](const Field* field) { return field; }))
      (access.is_write ? writes_structs_ : reads_structs_) = true;
    skips_elements_ |= may_skip_past_end(forall, access);
    writes_bytes_ |= access.is_write && type->bytes == 1;
    text_may_lead_away_ |= type->bytes == 1 && path.root->op != Op::data;
  }
}

// What stands in the way inside a forall is left to the runtime, which then fetches everything.
bool HostNeedsFinder::is_followed(const Summary& summary, const Obstacle& obstacle) const {
  if (calls_.forall_around(summary, obstacle.loop) || forall_starts_.contains(obstacle.where.getBegin()))
    return true;
  return obstacle.touches_only_arguments &&
         (obstacle.kind == Obstacle::Kind::unseen_call || obstacle.kind == Obstacle::Kind::jump);
}

// Of the bytes at its address.
bool HostNeedsFinder::may_be_away(const Access& access) const {
  const Type* type = access.address->type->element;
  const bool is_opaque = is_handed(access, Type::Kind::record) || is_handed(access, Type::Kind::vector);
  if (is_opaque && !access.count) return false;  // a FILE
  if (!is_opaque && (!type || !type->is_scalar())) return true;
  if (!access.is_write && type->kind == Type::Kind::pointer) return false;  // addresses never leave the host
  const AccessPath path(access.address);
  if (path.is_indexed) return true;
  if (is_automatic(path.variable())) return false;
  if (path.fields.empty() && path.variable() && !path.variable()->is_reference) return false;
  if (path.fields.empty() && !is_opaque) return true;
  const Type* whole = path.root->type->element;
  return writes_structs_ || (reads_structs_ && access.is_write) ||
         (!is_opaque && (may_lie_in_numbers(path) || (writes_bytes_ && whole->is_plain)));
}

// Of what a library function reaches through an object that it is handed.
bool HostNeedsFinder::leads_away(const Access& access) const {
  return is_handed(access, Type::Kind::vector) ||
         (is_handed(access, Type::Kind::record) && text_may_lead_away_);
}

std::vector<Extent> HostNeedsFinder::extents_of(const Summary& summary, const Access& use) const {
  if (differs_between_ranks(summary, use) || (leads_away(use) && !is_handed(use, Type::Kind::vector)))
    return {Extent()};
  std::vector<Extent> extents;
  if (may_be_away(use)) extents = find_touched_extents(summary, use, on_ranks_);
  if (!leads_away(use)) return extents;
  const Term elements = summary.terms->data(use.address);
  llvm::append_range(extents,
                     find_touched_extents(summary, {.context = use.context, .address = elements}, on_ranks_));
  return extents;
}

// Ranks fetch together, so all must name the same extent. It is made from the address and the loops around.
bool HostNeedsFinder::differs_between_ranks(const Summary& summary, const Access& use) const {
  // What a member or a variable holds does not move it.
  Term address = use.address;
  while (address->op == Op::member && use.address->type->element && use.address->type->element->is_number())
    address = (*address)[0];
  const bool is_fixed = address != use.address && address->variable && !address->variable->is_reference;
  std::vector<Term> terms{is_fixed ? nullptr : address, use.count};
  for (int id = use.context.loop; id != kNoLoop; id = summary.loops[id].context.loop)
    terms.insert(terms.end(), {summary.loops[id].start, summary.loops[id].condition});
  return std::ranges::any_of(terms, [&](Term term) { return term && root_values_.affect(term); });
}

// Extents are evaluated before the statement. It may then swap two vectors under other names, or give one new
// storage that a forall leaves away.
bool HostNeedsFinder::may_outdate_extents(const Summary& summary, const std::vector<Access>& uses) const {
  const auto redirects = [](const Access& access) {
    const AccessPath path(access.address);
    return writes_pointer(access) && (!path.fields.empty() || !is_automatic(path.variable()));
  };
  const auto is_used_anew = [&](const Access& use) {
    return may_reallocate(use) && (uses.size() > 1 || use.context.loop != kNoLoop);
  };
  const auto is_in_forall = [&](const Access& access) {
    return calls_.forall_around(summary, access.context.loop);
  };
  return std::ranges::any_of(summary.accesses, redirects) ||
         (may_cover_free_memory() && std::ranges::any_of(uses, may_reallocate)) ||
         (std::ranges::any_of(uses, is_used_anew) && std::ranges::any_of(summary.accesses, is_in_forall));
}

HostNeeds HostNeedsFinder::find(const Summary& summary, long kept_vectors) const {
  const auto followed = [&](const Obstacle& obstacle) { return is_followed(summary, obstacle); };
  // A new vector may take another's storage, and then hand it on unseen.
  const long vectors = local_vectors(summary);
  if (!std::ranges::all_of(summary.obstacles, followed) || vectors > kept_vectors ||
      (vectors > 1 && std::ranges::any_of(summary.accesses, writes_pointer)))
    return HostNeeds::everything();

  std::vector<Access> uses = accesses_and_loans(summary);
  std::erase_if(uses, [&](const Access& access) {
    // What is the same for all of a forall's rows, such as its bound, is evaluated on the host.
    const Loop* forall = calls_.forall_around(summary, access.context.loop);
    return (forall && (access.address->level >= forall->depth || access.is_guess)) ||
           !(may_be_away(access) || leads_away(access));
  });
  if (!uses.empty() && may_outdate_extents(summary, uses)) return HostNeeds::everything();

  HostNeeds needs;
  for (const Access& use : uses)
    for (const Extent& extent : extents_of(summary, use))
      add_once(use.is_write ? needs.written : needs.read, extent);
  return has(needs.written, Extent()) ? HostNeeds::everything() : needs;
}

}  // namespace quartet::compiler
