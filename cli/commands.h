#pragma once

#include "cli/access_flags.h"
#include "server/api/service.h"
#include "server/net/listener.h"

// Each command returns the exit status, or throws an Error that is printed as one line.
namespace farframe {

constexpr int exit_done = 0, exit_failed = 1, exit_usage = 2;

struct ServeCommand {
  net::ListenerConfig listener;
  PoolConfig pool;
  ServiceConfig service;
  AccessFlags access;
  std::string data_dir;
  std::string log_level = "info";

  int run() const;
};

struct TokenCommand {
  net::ListenerConfig listener;
  AccessFlags access;
  std::string data_dir;

  int run() const;
};

struct SignCommand {
  std::string path, data_dir;
  AccessFlags access;
  std::optional<int64_t> lifetime;  // In seconds.

  int run() const;
};

struct RenderCommand {
  std::string input, output, root;
  OptionValues options;
  PoolConfig pool;

  int run() const;
};

struct ThumbnailsCommand {
  std::vector<std::string> inputs, includes, excludes, reports;
  std::string output, server, token;
  OptionValues options;
  bool force = false;
  PoolConfig pool;

  int run() const;
};

struct InfoCommand {
  std::string input, root;
  OptionValues options;
  bool as_json = false;
  bool with_parts = false;
  PoolConfig pool;

  int run() const;
};

struct VerifyCommand {
  std::string data_dir;

  int run() const;
};

int run_doctor();

int run_command_line(int argc, char** argv);

// Defaults that together fit in the cores and memory that the server may use.
void set_default_capacity(ServeCommand& serve);

// Makes each default follow the limits that were given instead of it.
void fit_default_capacity(ServeCommand& serve, const std::function<bool(const char* flag)>& was_given);

}  // namespace farframe
