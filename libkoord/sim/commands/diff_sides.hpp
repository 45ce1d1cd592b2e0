#pragma once

#include "sim/commands/input.hpp"

/// What the two sides of a diff are made of, and what they are called.
namespace koord::sim {

/// That of --against-version, if it is given. Options that name nothing to compare, or too much, are bad input.
std::optional<kube::WrittenVersion> other_version_of(const DiffOptions& options);

/// "default" stands for the default configuration, unless a file has that name.
doc::Document read_other_config(const std::string& file);

std::string config_name(const std::string& file, const Config& config);
std::string side_name(const std::string& config, bool configs_differ, std::vector<std::string> files);

/// Adds the files that only this side gets. A configuration among them counts unless an option names one.
void add_own_files(Input& input, const std::vector<std::string>& files, bool has_named_config,
                   const CommonOptions& common);

/// Gives the input the release that its cluster is upgraded to.
void upgrade_control_plane(Input& input, const kube::WrittenVersion& version, const CommonOptions& common);

}  // namespace koord::sim
