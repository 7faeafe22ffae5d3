/* Compiles files named *.ENTRY.STAGE.hlsl with dxcompiler.dll, with the options that wgpu gives it. */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

typedef struct {
    const void *bytes;
    SIZE_T size;
    UINT encoding;
} Source;

/* A COM object starts with its table of methods. */
typedef struct {
    INT_PTR (**methods)(void *, ...);
} *Object;

enum { COMPILE = 3, GET_STATUS = 3, GET_ERRORS = 5, GET_POINTER = 3, GET_SIZE = 4 };

static const GUID COMPILER = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID COMPILER_3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID RESULT = {0xcedb484a, 0xd4e9, 0x445a, {0xb9, 0x91, 0xca, 0x21, 0xca, 0x15, 0x7d, 0xc2}};

static BOOL compiles(Object compiler, const char *path) {
    static char text[1 << 22];
    char name[128], stage[3];
    if (sscanf(path, "%*[^.].%127[^.].%2s", name, stage) != 2) return FALSE;
    wchar_t entry[128], profile[] = {stage[0], stage[1], '_', '6', '_', '0', 0};
    mbstowcs(entry, name, 128);
    FILE *file = fopen(path, "rb");
    if (!file) return FALSE;
    Source source = {text, fread(text, 1, sizeof text, file), CP_UTF8};
    fclose(file);

    const wchar_t *options[] = {L"-E", entry, L"-T", profile, L"-HV", L"2018", L"-no-warnings", L"-Ges"};
    Object result = NULL, errors = NULL;
    HRESULT status = E_FAIL;
    compiler->methods[COMPILE](compiler, &source, options, 8, NULL, &RESULT, &result);
    if (!result) return FALSE;
    result->methods[GET_STATUS](result, &status);
    result->methods[GET_ERRORS](result, &errors);
    if (FAILED(status) && errors)
        fwrite((void *)errors->methods[GET_POINTER](errors), 1, errors->methods[GET_SIZE](errors), stdout);
    return SUCCEEDED(status);
}

int main(void) {
    HRESULT (*create)(const GUID *, const GUID *, Object *) =
        (void *)GetProcAddress(LoadLibraryW(L"dxcompiler.dll"), "DxcCreateInstance");
    Object compiler = NULL;
    if (!create || FAILED(create(&COMPILER, &COMPILER_3, &compiler))) return puts("DXC did not load"), 1;

    WIN32_FIND_DATAA found;
    HANDLE search = FindFirstFileA("*.hlsl", &found);
    if (search == INVALID_HANDLE_VALUE) return puts("there is no HLSL in this folder"), 1;
    int count = 0, refused = 0;
    do {
        count++;
        if (!compiles(compiler, found.cFileName)) printf("refused: %s\n", found.cFileName), refused++;
    } while (FindNextFileA(search, &found));
    printf("DXC compiled %d of %d entry points\n", count - refused, count);
    return refused > 0;
}
