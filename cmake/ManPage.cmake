# Writes the man page OUTPUT from the --help of the command YOKE, and of each of its commands.
function(append_help)
  execute_process(COMMAND ${YOKE} ${ARGN} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "-" "\\-" text "\n${help}")
  string(REPLACE "\n" "\n\\&" text "${text}")
  set(page "${page}.nf${text}\n.fi\n" PARENT_SCOPE)
  set(help "${help}" PARENT_SCOPE)
endfunction()

set(page ".TH YOKE 1 \"\" \"Yoke ${VERSION}\"
.SH NAME
yoke \\- ${DESCRIPTION}
.SH SYNOPSIS
")
append_help()
string(REGEX MATCHALL "\n  [a-z0-9]+" commands "${help}")
string(APPEND page ".SH COMMANDS\n")
foreach(command ${commands})
  string(STRIP ${command} command)
  string(APPEND page ".SS yoke ${command}\n")
  append_help(${command})
endforeach()
file(WRITE ${OUTPUT} "${page}.SH EXIT STATUS
0 if done, 1 if the run failed, 2 for bad usage or input, and 128 plus the signal after SIGINT or SIGTERM.
.SH SEE ALSO
.BR mpirun (1),
and the manual in ${DOCS} under the installation's prefix.
")
