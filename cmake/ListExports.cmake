# A script: writes to OUTPUT the linker options that export Troupe's own symbols in the archive LIBRARY.
#
# A pattern such as *troupe* would also match templates that a program has instantiated for its own
# classes, and those would then replace a plugin's for classes of the same name.

execute_process(COMMAND ${NM} -g -P ${LIBRARY} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
# Inline functions (W) have no state, so each binary may keep its own. Their static variables count.
string(REGEX MATCHALL "\n_Z[A-Z]*6troupe[A-Za-z0-9_]* [BDRTVu]" symbols "${symbols}")
list(REMOVE_DUPLICATES symbols)
list(TRANSFORM symbols REPLACE "^\n(.*) .$" "--export-dynamic-symbol=\\1\n")
file(WRITE ${OUTPUT} ${symbols} "")
