/* One scheduling pass of each textbook policy. fcfs, easy and conservative follow Mu'alem and Feitelson, IEEE TPDS
 * 12(6), 2001. A pass that sets plans_loosened is run again, with `is_repeat`. */
#pragma once

#include "sim/policy/textbook/lanes.h"

typedef void textbook_pass(lanes *machine, bool is_repeat);

textbook_pass fcfs_pass;
textbook_pass easy_pass;
textbook_pass conservative_pass;
textbook_pass replan_pass;
