#pragma once

#include <memory>

#include "cel/value.hpp"

namespace koord::cel {

struct Expression;

/// An expression of an admission policy. Its variables have no declared types, so nothing is checked until it runs.
/// Cheap to copy. Follows k8s.io/apiserver/pkg/admission/plugin/cel.
class PolicyExpression {
 public:
  /// Throws a bad-input Error without a place if the text is not CEL.
  static PolicyExpression compile(std::string_view text);

  /// An error is a failed Value. If the result depends on CEL that this library lacks, or on an unknown among the
  /// variables, it is unknown too.
  Value evaluate(const Variables& variables) const;

 private:
  explicit PolicyExpression(std::shared_ptr<const Expression> root) : root_(std::move(root)) {}

  std::shared_ptr<const Expression> root_;
};

}  // namespace koord::cel
