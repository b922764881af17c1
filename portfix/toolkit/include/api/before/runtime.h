#include "quiet_api.h"
