#pragma once

#include "runner/patience.hpp"
