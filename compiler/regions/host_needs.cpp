#include "compiler/regions/host_needs.h"

#include "clang/AST/Decl.h"
#include "clang/AST/Stmt.h"
#include "compiler/insertions.h"
#include "compiler/regions/touched_extents.h"
#include "compiler/summary/region.h"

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

// With what library functions were given to read.
std::vector<Access> all_accesses(const Summary& summary) {
  std::vector<Access> accesses = summary.accesses;
  for (const Use& use : summary.uses) {
    if (use.kind != Use::Kind::lent || Region(use.value).is_local()) continue;
    const Type* type = use.value->type->element;
    accesses.push_back({.context = use.context,
                        .address = use.value,
                        .count = type && !type->is_scalar() ? summary.terms->constant(1) : nullptr,
                        .is_guess = true});
  }
  return accesses;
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
  const auto is_choice = [&](Term condition) {
    return std::ranges::count(forall.loops, condition, &Loop::condition) == 0;
  };
  return Region(access.address).root->op != Op::data && !contains(access.address, is_loaded_index) &&
         std::ranges::any_of(access.context.guard, is_choice);
}

bool may_reallocate(const Access& use) {
  return use.is_write && is_kind(use.address->type->element, Type::Kind::vector);
}

void add(std::vector<std::string>& extents, const std::vector<std::string>& more) {
  for (const std::string& extent : more)
    if (!llvm::is_contained(extents, extent)) extents.push_back(extent);
  if (llvm::is_contained(extents, kAnywhere)) extents = {kAnywhere};
}

}  // namespace

HostNeeds HostNeeds::everything() { return {{}, {kAnywhere}}; }

HostNeedsFinder::HostNeedsFinder(const std::vector<const clang::FunctionDecl*>& functions,
                                 const std::vector<Placed>& placed, const CallGraph& calls, bool on_ranks,
                                 bool for_device)
    : calls_(calls),
      on_ranks_(on_ranks),
      for_device_(for_device),
      root_values_(on_ranks ? functions : std::vector<const clang::FunctionDecl*>(), calls) {
  for (const Placed& each : placed) {
    if (each.directive->kind != Directive::Kind::forall) continue;
    forall_starts_.insert(each.statement->getBeginLoc());
    survey(summarize(*each.statement, *each.function));
  }
}

void HostNeedsFinder::survey(const Summary& forall) {
  for (const Access& access : forall.accesses) {
    const Type* type = access.address->type->element;
    if (access.address->level == 0 || !type || type->kind == Type::Kind::pointer) continue;
    const Region region(access.address);
    if (!type->is_scalar() || std::ranges::any_of(region.path, [](const Field* field) { return field; }))
      (access.is_write ? writes_structs_ : reads_structs_) = true;
    skips_elements_ |= may_skip_past_end(forall, access);
    uses_characters_ |= type->bytes == 1 && region.root->op != Op::data;
  }
}

// What stands in the way inside a forall is left to the runtime, which then fetches everything.
bool HostNeedsFinder::is_followed(const Summary& summary, const Obstacle& obstacle) const {
  if (calls_.forall_around(summary, obstacle.loop) || forall_starts_.contains(obstacle.where.getBegin()))
    return true;
  return obstacle.touches_only_arguments &&
         (obstacle.kind == Obstacle::Kind::unseen_call || obstacle.kind == Obstacle::Kind::jump);
}

bool HostNeedsFinder::may_be_away(const Access& access) const {
  const Type* type = access.address->type->element;
  if (access.is_guess && is_kind(type, Type::Kind::record)) return uses_characters_;  // a stream or a string
  if (!type || !type->is_scalar()) return true;
  if (!access.is_write && type->kind == Type::Kind::pointer) return false;  // addresses never leave the host
  const Region region(access.address);
  if (region.is_indexed) return true;
  if (is_automatic(region.variable())) return false;
  if (!region.path.empty()) return writes_structs_ || (reads_structs_ && access.is_write);
  return !region.variable() || region.variable()->is_reference;
}

// Ranks fetch together, so all must name the same extent. It is made from the address and the loops around.
bool HostNeedsFinder::differs_between_ranks(const Summary& summary, const Access& use) const {
  std::vector<Term> terms{use.address, use.count};
  for (int id = use.context.loop; id != kNoLoop; id = summary.loops[id].context.loop)
    terms.insert(terms.end(), {summary.loops[id].start, summary.loops[id].condition});
  return std::ranges::any_of(terms, [&](Term term) { return term && root_values_.affect(term); });
}

// Extents are evaluated before the statement. It may then swap two vectors under other names, or give one new
// storage that a forall leaves away.
bool HostNeedsFinder::may_outdate_extents(const Summary& summary, const std::vector<Access>& uses) const {
  const auto redirects = [](const Access& access) {
    const Region region(access.address);
    return access.is_write && is_kind(access.address->type->element, Type::Kind::pointer) &&
           (!region.path.empty() || !is_automatic(region.variable()));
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
  if (!std::ranges::all_of(summary.obstacles, followed) || local_vectors(summary) > kept_vectors)
    return HostNeeds::everything();

  std::vector<Access> uses = all_accesses(summary);
  std::erase_if(uses, [&](const Access& access) {
    // What is the same for all of a forall's rows, such as its bound, is evaluated on the host.
    const Loop* forall = calls_.forall_around(summary, access.context.loop);
    return (forall && (access.address->level >= forall->depth || access.is_guess)) || !may_be_away(access);
  });
  if (!uses.empty() && may_outdate_extents(summary, uses)) return HostNeeds::everything();

  HostNeeds needs;
  for (const Access& use : uses)
    add(use.is_write ? needs.written : needs.read, differs_between_ranks(summary, use)
                                                       ? std::vector<std::string>{kAnywhere}
                                                       : find_touched_extents(summary, use, on_ranks_));
  return llvm::is_contained(needs.written, kAnywhere) ? HostNeeds::everything() : needs;
}

}  // namespace quartet::compiler
