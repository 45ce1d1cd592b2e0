#include "kube/admission/validating_policies.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kube/admission/policy_variables.hpp"

namespace koord::kube {
namespace {

cel::PolicyExpression compiled(const doc::Field& text) {
  try {
    return cel::PolicyExpression::compile(text.string());
  } catch (const Error& error) {
    throw error.within(text.place());
  }
}

}  // namespace

ValidatingPolicies::ValidatingPolicies(const Inventory& inventory) : inventory_(inventory) {
  for (const CustomObject& binding : inventory.custom_of("ValidatingAdmissionPolicyBinding")) {
    const doc::Field bound_as = binding.meta.document.root()["spec"];
    const CustomObject* policy = inventory.custom_of("ValidatingAdmissionPolicy").find(bound_as["policyName"].string());
    const std::vector<std::string> actions = bound_as["validationActions"].strings();
    const bool denies = std::ranges::count(actions, "Deny") > 0;
    if (policy == nullptr || (!denies && !bound_as["paramRef"])) continue;
    const doc::Field spec = policy->meta.document.root()["spec"];
    bound_.push_back({
        .policy = &policy->meta,
        .binding = &binding.meta,
        .constraints = {spec["matchConstraints"], RequestFilter::WithoutRules::nothing},
        .resources = {bound_as["matchResources"], RequestFilter::WithoutRules::everything},
        .conditions = doc::decode_each(spec["matchConditions"],
                                       [](const doc::Field& condition) { return compiled(condition["expression"]); }),
        .variables = doc::decode_each(spec["variables"],
                                      [](const doc::Field& variable) {
                                        return std::pair(variable["name"].text(), compiled(variable["expression"]));
                                      }),
        .validations = doc::decode_each(spec["validations"],
                                        [](const doc::Field& written) {
                                          Validation validation{written, compiled(written["expression"])};
                                          const doc::Field message = written["messageExpression"];
                                          if (!message.string("").empty()) validation.message = compiled(message);
                                          return validation;
                                        }),
        .fails_closed = spec["failurePolicy"].choice({"Fail", "Ignore"}, 0) == 0,
        .denies = denies,
    });
  }
}

std::vector<cel::Value> ValidatingPolicies::parameters_of(const BoundPolicy& bound, std::string_view ns) const {
  const std::string_view kind = bound.parameter_kind();
  const doc::Field reference = bound.binding->document.root()["spec"]["paramRef"];
  if (kind.empty() || !reference) return {cel::Value()};
  if (!reference["namespace"].string("").empty()) ns = reference["namespace"].string();
  const LabelSelector selector = LabelSelector::decode(reference["selector"]);
  std::vector<cel::Value> found;
  bool has_the_clusters = false;
  if (const auto list = inventory_.others.find(kind); list != inventory_.others.end()) {
    for (const CustomObject& object : list->second) {
      has_the_clusters = has_the_clusters || object.live.root();
      const doc::Field document = object.manifest.root() ? object.manifest.root() : object.live.root();
      const doc::Field metadata = document["metadata"];
      // An add-on's object that names no namespace may be cluster-wide.
      const bool is_in_reach = object.meta.ns == ns || (!metadata["namespace"] && kind != "ConfigMap");
      const bool is_meant =
          object.meta.name == reference["name"].string("") || selector.matches(Labels::decode(metadata["labels"]));
      if (document && is_in_reach && is_meant) found.push_back(cel_value_of(document.value()));
    }
  }
  if (!found.empty() || has_the_clusters) return found;
  return {cel::Value::unknown(fmt::format("its parameters, of kind {}, are not in the input", kind))};
}

ValidatingPolicies::Verdict ValidatingPolicies::validate(const BoundPolicy& bound, cel::Variables variables,
                                                         bool may_quote_the_object) {
  const auto error_text = [&](const cel::Value& failure) {
    return may_quote_the_object && failure.failed() ? failure.text() : "it gives no verdict";
  };
  // Upstream works out a variable on first use. As an error is a value here, doing so at once comes to the same.
  cel::Value::Items named;
  variables.emplace_back("variables", cel::Value(cel::Kind::map, {}));
  for (const auto& [name, expression] : bound.variables) {
    named.insert(named.end(), {cel::Value(name), expression.evaluate(variables)});
    variables.back().second = cel::Value(cel::Kind::map, named);
  }

  Verdict verdict;
  std::string condition_error;
  for (const cel::PolicyExpression& condition : bound.conditions) {
    const cel::Value result = condition.evaluate(variables);
    if (result.is(false)) return {};
    if (result.is_unknown) {
      verdict.doubt = result.text();
    } else if (!result.is(true)) {
      condition_error = "a matchCondition resulted in error: " + error_text(result);
    }
  }
  if (!condition_error.empty() && !bound.fails_closed) return {};
  if (!condition_error.empty()) return verdict.doubt.empty() ? Verdict{.denial = condition_error} : verdict;

  const std::string whether_it_applies = std::exchange(verdict.doubt, {});
  for (const Validation& validation : bound.validations) {
    const cel::Value result = validation.expression.evaluate(variables);
    if (result.is_unknown) verdict.doubt = result.text();
    if (result.is_unknown || result.is(true) || (result.failed() && !bound.fails_closed)) continue;
    if (!whether_it_applies.empty()) return {.doubt = whether_it_applies};
    const std::string_view expression = validation.written["expression"].string();
    if (result.failed()) {
      return {.denial = fmt::format("expression '{}' resulted in error: {}", expression, error_text(result))};
    }
    if (validation.message && may_quote_the_object) {
      const cel::Value message = validation.message->evaluate(variables);
      const std::string_view text = message.kind == cel::Kind::text ? trim(message.text()) : "";
      if (!text.empty() && text.find('\n') == std::string_view::npos) return {.denial = std::string(text)};
    }
    const std::string_view message = trim(validation.written["message"].string(""));
    return {.denial = message.empty() ? fmt::format("failed expression: {}", trim(expression)) : std::string(message)};
  }
  return verdict;
}

ValidatingPolicies::Verdict ValidatingPolicies::judge(const AdmissionRequest& request,
                                                      const std::function<cel::Variables()>& variables) const {
  // No policy can lock itself in.
  if (request.kind.ends_with("AdmissionPolicy") || request.kind.ends_with("AdmissionPolicyBinding")) return {};
  Verdict overall;
  std::optional<cel::Variables> shared;
  for (const BoundPolicy& bound : bound_) {
    if (!bound.constraints.matches(request, inventory_) || !bound.resources.matches(request, inventory_)) continue;
    const std::string title =
        fmt::format("ValidatingAdmissionPolicy '{}' with binding '{}'", bound.policy->name, bound.binding->name);
    const std::vector<cel::Value> parameters = parameters_of(bound, request.ns);
    const doc::Field reference = bound.binding->document.root()["spec"]["paramRef"];
    if (parameters.empty() && bound.fails_closed && reference["parameterNotFoundAction"].string("") == "Deny") {
      return {.denial = title +
                        " denied request: failed to configure binding: no params found for policy binding "
                        "with `Deny` parameterNotFoundAction"};
    }
    if (!bound.denies) continue;
    for (const cel::Value& parameter : parameters) {
      if (!shared) shared = variables();
      cel::Variables own = *shared;
      own.emplace_back("params", parameter);
      const bool sees_a_secret = request.kind == "Secret" || bound.parameter_kind() == "Secret";
      Verdict verdict = validate(bound, std::move(own), /*may_quote_the_object=*/!sees_a_secret);
      // Without its parameters, it is not known whether the policy runs at all.
      if (parameter.is_unknown && !verdict.denial.empty()) verdict = {.doubt = parameter.text()};
      if (!verdict.denial.empty()) return {.denial = fmt::format("{} denied request: {}", title, verdict.denial)};
      if (!verdict.doubt.empty()) overall.doubt = fmt::format("{} gives no verdict here: {}", title, verdict.doubt);
    }
  }
  return overall;
}

}  // namespace koord::kube
