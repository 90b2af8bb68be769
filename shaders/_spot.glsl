// What painting knows of a spot of a picture. A mesh's vertices find it and pass it on; on 3D terrain each pixel does.

PASSED vec2 v_uv;
PASSED vec2 v_finer;
// Negative behind the globe, and beyond the map's northern or southern edge.
PASSED vec3 v_shown;
PASSED vec3 v_sun;

#ifdef FORM
// The light on slopes that it grazes, and how much more those get that face it.
PASSED vec3 v_grazing;
PASSED vec3 v_facing;
// The sky's light on shaded ground, from night to 1.
PASSED float v_ambient;
#endif

#ifdef HAZE
// The way from the camera, in units of the distance at which half of the ground is hidden.
PASSED vec2 v_away;
#endif
