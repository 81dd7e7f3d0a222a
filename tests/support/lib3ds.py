"""lib3ds as a second opinion: a small C program that prints a file's faces as lib3ds poses them."""

import shutil
import subprocess

import numpy as np

from support.tools import lacking

_PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include <lib3ds/file.h>
#include <lib3ds/matrix.h>
#include <lib3ds/mesh.h>
#include <lib3ds/node.h>
#include <lib3ds/vector.h>

static void print_faces(Lib3dsFile *file, Lib3dsNode *node) {
    for (; node; node = node->next) {
        Lib3dsMesh *mesh = lib3ds_file_mesh_by_name(file, node->name);
        if (mesh && node->type == LIB3DS_OBJECT_NODE) {
            Lib3dsMatrix undo;
            lib3ds_matrix_copy(undo, mesh->matrix);
            lib3ds_matrix_inv(undo);
            for (unsigned corner = 0; corner < 3 * mesh->faces; corner++) {
                Lib3dsVector local, posed;
                lib3ds_vector_transform(local, undo, mesh->pointL[mesh->faceL[corner / 3].points[corner % 3]].pos);
                lib3ds_vector_sub(local, local, node->data.object.pivot);
                lib3ds_vector_transform(posed, node->matrix, local);
                printf("%.9g %.9g %.9g\n", posed[0], posed[1], posed[2]);
            }
        }
        print_faces(file, node->childs);
    }
}

int main(int count, char **words) {
    Lib3dsFile *file = lib3ds_file_load(words[1]);
    if (!file) return 1;
    lib3ds_file_eval(file, atof(words[2]));
    print_faces(file, file->nodes);
    return 0;
}
"""


def build(folder):
    """Return a function from (path, frame) to (n, 3, 3) triangles, or skip the test if lib3ds is not there."""
    if not shutil.which("cc"):
        lacking("needs a C compiler, to call lib3ds")
    program = folder / "pose"
    command = ["cc", "-x", "c", "-", "-o", program, "-l3ds", "-lm"]
    built = subprocess.run(command, input=_PROGRAM, text=True, capture_output=True)
    if built.returncode and "lib3ds/file.h" in built.stderr:
        lacking("needs lib3ds 1.3 (Debian's lib3ds-dev)")
    assert built.returncode == 0, built.stderr

    def triangles(path, frame=0):
        printed = subprocess.run([program, path, str(frame)], check=True, capture_output=True).stdout
        return np.array(printed.split(), float).reshape(-1, 3, 3)

    return triangles
