#pragma once

#include "base/spool.hpp"
#include "sim/framework/record.hpp"

namespace koord::sim {

/// The records of finished attempts. With --explain all they have something for each pod and node, and a report reads
/// them only after the run, and in another order. So they wait in a Spool.
class RecordStore {
 public:
  using Key = Spool::Extent;

  Key put(AttemptRecord record);
  AttemptRecord get(Key key) const;

 private:
  Spool spool_;
};

}  // namespace koord::sim
