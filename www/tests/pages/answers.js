// Hands the package's main entry to the tests.
import * as core from 'shadecast';

Object.assign(window, core);
