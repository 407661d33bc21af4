#include "runtime/ranks/account.h"

#include <algorithm>
#include <map>

#include "runtime/ranks/exchange.h"
#include "runtime/support/report.h"

namespace quartet::detail::ranks {
namespace {

struct Books {
  using Accounts = std::map<std::pair<const Site*, std::uint64_t>, Account>;

  Accounts accounts;
  std::vector<Accounts::iterator> in_order;
};

Books& books() {
  static auto* const instance = new Books;
  return *instance;
}

}  // namespace

Account& account_of(const Site& site, std::uint64_t plan) {
  const auto [found, is_new] = books().accounts.try_emplace({&site, plan});
  if (is_new) books().in_order.push_back(found);
  return found->second;
}

void report_accounts() {
  const Charge to_nobody(nullptr);
  std::vector<Account> own;
  for (const auto& entry : books().in_order) own.push_back(entry->second);
  const std::vector<Account> all = all_gather_arrays<Account>(own);
  for (std::size_t line = 0; line < own.size(); ++line) {
    Traffic traffic = {.seconds = own[line].waiting_seconds, .on_device = own[line].on_device};
    for (std::size_t place = line; place < all.size(); place += own.size()) {
      traffic.messages += all[place].messages;
      traffic.bytes += all[place].bytes;
      traffic.most_work = std::max(traffic.most_work, static_cast<double>(all[place].work));
      traffic.mean_work += static_cast<double>(all[place].work) / world.size;
    }
    const auto [site, plan] = books().in_order[line]->first;
    report_traffic(*site, plan, traffic);
  }
}

}  // namespace quartet::detail::ranks
