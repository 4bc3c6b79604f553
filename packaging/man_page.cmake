# What `PROGRAM ARGUMENTS...` prints, escaped for roff.
function(read_output result program)
  execute_process(COMMAND ${program} ${ARGN} OUTPUT_VARIABLE text OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(describe_command result program command)
  read_output(help ${program} ${command} --help)
  # A long flag has its meaning on the next line.
  string(REGEX REPLACE "\n    +" "  " help "${help}")
  string(REGEX REPLACE "\n  -h,--help[^\n]*| \\(Env:[A-Z_]+\\)" "" help "${help}")
  # A default that follows a type may be that of the machine that builds the page.
  string(REGEX REPLACE "(\n  -[^ ]+ [A-Z][^ ]*) \\[[^]\n]*\\]" "\\1" help "${help}")
  string(REGEX REPLACE "\n+(Positionals|Options):" "" help "${help}")
  string(REGEX REPLACE "\n+([A-Z][a-z ]+:)\n" "\n.PP\n\\1\n" help "${help}")
  string(REGEX REPLACE "\n  ([^ ]+)(( [^ \n]+)*)  +" "\n.TP\n\\\\fB\\1\\\\fR\\2\n\\\\&" help "${help}")
  string(REGEX REPLACE "^([^\n]*)\nUsage: ([^\n]*)" ".SS \\2\n\\1." help "${help}")
  string(REPLACE "-" "\\-" help "${help}")
  set(${result} "${help}\n" PARENT_SCOPE)
endfunction()

# Writes PAGE.gz from farframe.1.in and the help of each of the program's commands.
function(write_man_page program page)
  read_output(version ${program} --version)
  read_output(help ${program} --help)
  string(REGEX MATCHALL "\n  [a-z]+" names "${help}")
  list(TRANSFORM names STRIP)
  set(commands "")
  foreach(name IN LISTS names)
    describe_command(section ${program} ${name})
    string(APPEND commands "${section}")
  endforeach()
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/farframe.1.in ${page} @ONLY)
  execute_process(COMMAND gzip --best --no-name --force ${page} COMMAND_ERROR_IS_FATAL ANY)
endfunction()
